#pragma once

#include "import/classes.h"
#include "import/il.h"
#include "import/import.h"

#include <map>

namespace kiln::import {

/// What the try blocks around some code, in its own method or in a caller, need of a throw.
enum class Guard {
    /// There are none.
    None,
    /// Only the exception's class.
    Class,
    /// A handler or a filter uses the exception object.
    Object,
};

/// The types that backward branches bring to an instruction, by its index and the depth in the evaluation stack.
using Widenings = std::map<std::pair<uint32_t, size_t>, llvm::Type*>;

/// A method as an LLVM function. A struct is passed as the address of a copy, and returned through a first parameter.
/// A guarded function has a last parameter, the record that it fills in when it throws.
struct Callee {
    llvm::Function* function = nullptr;
    /// Until it is set, the rest is unknown.
    bool finished = false;
    /// Whether it may fill in its record, and run a finally block before it returns with that.
    bool mayThrow = false, mayRunFinally = false;
    /// Whether it has no effects and always returns `constant`, or nothing.
    bool isTrivial = false;
    llvm::Constant* constant = nullptr;
    Widenings widenings = {};
};

/// What the methods of one kernel share while they are imported.
class Unit {
public:
    Unit(llvm::LLVMContext& context, clr::Clr& clr, const Options& options, const GroupShape& group);

    /// Imports a method, unless that has been begun, or postpones it if too many others are under way.
    const Callee& callee(const clr::Method& method, Guard guard);
    /// Whether there were any.
    bool importPostponed();
    /// The limit that importing this method now would pass, if any.
    std::optional<Reason> limitPassedBy(const clr::Method& method, Guard guard);

    llvm::Function* declare(llvm::FunctionType* type, const llvm::Twine& name);
    /// A dispatcher has the receiver's class in front of the method's parameters, and no frame of its own.
    llvm::Function* declare(const clr::Method& method, Guard guard, bool isDispatcher);
    void describe(llvm::Function& function, clr::Handle method) { frames_->describe(function, method); }

    const il::Code& code(const clr::Method& method);

    /// The member that an instruction of `scope` names.
    const clr::Method& methodAt(const clr::Method& scope, const il::Instruction& instruction);
    const clr::Field& fieldAt(const clr::Method& scope, const il::Instruction& instruction);
    const clr::Type& typeAt(const clr::Method& scope, const il::Instruction& instruction);

    uint32_t addSite(Site site);
    int32_t addRefusal(Refusal refusal);
    /// Notes the class of an object that exists before the launch.
    void addCaptured(clr::Handle known);
    llvm::Constant* constantData(const clr::Field& field);

    /// `i1 ()`: whether any code changes an exception after making it, so that the host must be given the object.
    llvm::Function* exceptionsChangeTest();
    void noteExceptionChange() { exceptionsChange_ = true; }

    DeviceKind askDeviceKind() {
        result_.dependsOnDeviceKind = true;
        return options.deviceKind;
    }

    const GroupShape& group() const { return result_.group; }

    Imported finish();

    llvm::Module& module() { return *result_.module; }

    clr::Clr& clr;
    const Options& options;
    /// Methods already known to return, or not to; see throw_path.cpp.
    std::map<clr::Handle, bool> returns;

private:
    struct Postponed {
        const clr::Method* method;
        Guard guard;
        unsigned depth;
    };

    void import(const clr::Method& method, Guard guard, unsigned depth);

    Imported result_;
    std::optional<FrameTable> frames_;
    std::map<std::pair<clr::Handle, Guard>, Callee> callees_;
    std::map<clr::Handle, il::Code> code_;
    std::map<clr::Handle, llvm::Constant*> constants_;
    llvm::Function* exceptionsChangeTest_ = nullptr;
    bool exceptionsChange_ = false;
    std::vector<Postponed> postponed_;
    /// The calls that lead to the method being imported.
    unsigned depth_ = 0;
    unsigned deepTypes_ = 0;
    uint64_t instructions_ = 0;

public:
    /// Last, as its builders must go before the module does.
    Classes classes{*this};
};

} // namespace kiln::import
