#pragma once

#include "import/il.h"
#include "import/import.h"

#include <map>

namespace kiln::import {

/// A method as an LLVM function. A struct is passed as the address of a copy, and returned through a first parameter.
/// A guarded function has a last parameter, the record that it fills in when it throws.
struct Callee {
    llvm::Function* function = nullptr;
    bool finished = false;
    /// Whether it may fill in its record.
    bool mayThrow = false;
    /// Whether it has no effects and always returns `constant`, or nothing.
    bool isTrivial = false;
    llvm::Constant* constant = nullptr;
    /// Its instructions once all calls are inlined.
    uint64_t size = 0;
};

/// What the methods of one kernel share while they are imported.
class Unit {
public:
    Unit(llvm::LLVMContext& context, clr::Clr& clr, const Options& options);

    /// Imports a method, unless that has been done. A guarded one has a try block around some call that leads to it.
    const Callee& callee(const clr::Method& method, bool guarded);
    bool isTooDeep() const;

    const il::Code& code(const clr::Method& method);

    /// The member that an instruction of `scope` names.
    const clr::Method& methodAt(const clr::Method& scope, const il::Instruction& instruction);
    const clr::Field& fieldAt(const clr::Method& scope, const il::Instruction& instruction);
    const clr::Type& typeAt(const clr::Method& scope, const il::Instruction& instruction);

    uint32_t addSite(Site site);
    int32_t addRefusal(Refusal refusal);
    llvm::Constant* constantData(const clr::Field& field);

    /// The reference that stands for any exception of exactly that type.
    llvm::ConstantInt* exceptionToken(const clr::Type& type);
    /// `i1 (i64 token)`: whether an exception is a `type`. It is defined when all throws are known.
    llvm::Function* exceptionTest(const clr::Type& type);

    void describe(llvm::Function& function, clr::Handle method) { frames_->describe(function, method); }

    Imported finish();

    llvm::Module& module() { return *result_.module; }

    clr::Clr& clr;
    const Options& options;
    /// Methods already known to return, or not to; see host_throw.cpp.
    std::map<clr::Handle, bool> returns;

private:
    Imported result_;
    std::optional<FrameTable> frames_;
    std::map<std::pair<clr::Handle, bool>, Callee> callees_;
    std::map<clr::Handle, il::Code> code_;
    std::map<clr::Handle, llvm::Constant*> constants_;
    std::set<clr::Handle> thrown_;
    std::map<clr::Handle, llvm::Function*> tests_;
    unsigned depth_ = 0;
};

} // namespace kiln::import
