#pragma once

#include "import/unit.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::import {

/// An entry of CIL's evaluation stack.
struct Operand {
    enum Kind {
        /// An i32, i64, float or double.
        Number,
        /// An i64 token; see ir/markers.h.
        Reference,
        /// Managed or not.
        Pointer,
        /// The address of a copy that nothing else changes.
        Struct,
        /// Like Struct, for a value that the IL has boxed. It is allocated only once it is used as an object.
        Boxed,
    };
    Kind kind = Number;
    /// Null for what a void method returns.
    llvm::Value* value = nullptr;
    /// The value's type, a reference's static type or a pointer's element type, where that is known.
    const clr::Type* type = nullptr;
    /// The variable that a pointer is the address of.
    std::optional<size_t> variable = std::nullopt;
    /// The clause that caught the exception that a reference stands for.
    std::optional<size_t> caughtBy = std::nullopt;
    /// Whether `dup` has put the same struct on the stack twice.
    bool isDuplicate = false;
    /// For a Type that `GetType` gave: the object's class, which is all that can be compared.
    llvm::Value* classId = nullptr;
    /// For a function pointer, which can only become a delegate.
    const clr::Method* method = nullptr;
    bool isVirtual = false;

    static Operand number(llvm::Value* value) { return {Number, value}; }
    static Operand pointer(llvm::Value* value, const clr::Type* element = nullptr) { return {Pointer, value, element}; }
    static Operand reference(llvm::Value* value, const clr::Type* type) { return {Reference, value, type}; }
};

using Stack = std::vector<Operand>;

/// How a kind of value lies in memory and is passed. For a struct that is its address.
llvm::Type* storageType(llvm::LLVMContext& context, clr::TypeKind kind);

/// Moves .NET values between memory and the evaluation stack within one function.
///
/// Structs are bytes at the CLR's offsets. Every access has alignment 1, since a `ref` may point into a packed struct;
/// a later pass infers the true alignment.
class Values {
public:
    Values(Unit& unit, llvm::Function& function);

    llvm::Type* storageType(clr::TypeKind kind) { return import::storageType(ir.getContext(), kind); }
    llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(function.getContext(), "", &function); }
    llvm::Value* temporary(uint64_t bytes);
    llvm::Value* offsetBy(llvm::Value* address, uint64_t bytes);

    Operand fromStorage(llvm::Value* stored, const clr::Type& type);
    llvm::Value* toStorage(const Operand& operand, const clr::Type& type);
    Operand boolean(llvm::Value* bit) { return Operand::number(ir.CreateZExt(bit, ir.getInt32Ty())); }
    Operand boolean(bool value) { return Operand::number(ir.getInt32(value)); }
    Operand literal(clr::Handle object, const clr::Type* type);
    /// The object that a static getter or read-only field gives, unless that is null.
    std::optional<Operand> fixedObject(clr::Handle member);

    llvm::Value* asPointer(const Operand& operand);
    /// A number, or a pointer as an integer.
    llvm::Value* asNumber(const Operand& operand);
    llvm::Value* asReference(const Operand& operand);
    /// The address of a struct that was given by value, by reference or in a box.
    llvm::Value* addressOf(const Operand& operand, const clr::Type& type);

    Operand load(llvm::Value* address, const clr::Type& type, bool isVolatile = false);
    void store(llvm::Value* address, const Operand& operand, const clr::Type& type, bool isVolatile = false);
    void copy(llvm::Value* destination, llvm::Value* source, const clr::Type& type);
    void zero(llvm::Value* address, const clr::Type& type);

    /// Refuses the kernel if this point survives optimisation, and gives a value of `result` to go on with.
    Operand refuse(Reason reason, clr::Handle subject, const clr::Type* result = nullptr);
    /// Refuses it only if the value is used.
    Operand refuseIfUsed(Reason reason, clr::Handle subject, const clr::Type& result);
    bool hasRefusedIn(const llvm::BasicBlock* block) const { return block == refusedIn_; }

    Unit& unit;
    clr::Clr& clr;
    llvm::Function& function;
    llvm::IRBuilder<> ir;

private:
    llvm::BasicBlock* refusedIn_ = nullptr;
};

} // namespace kiln::import
