#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// An argument or a local.
struct Variable {
    /// Null for the `this` of a struct.
    const clr::Type* type = nullptr;
    /// Null for an argument that is never changed, which is `value`.
    llvm::Value* address = nullptr;
    Operand value;
    /// The clause whose handler began by storing its exception here.
    std::optional<size_t> caughtBy;
};

/// Reads one method's IL, instruction by instruction, into its function.
class MethodImporter {
public:
    MethodImporter(Unit& unit, const clr::Method& method, Callee& callee, Guard guard);

    /// False if the function must be emptied and the method read again; see Flow::hasWidened.
    bool run();

private:
    void declareVariables();
    void readBlock(uint32_t first);
    void read(const il::Instruction& instruction);
    void readCall(const il::Instruction& instruction);
    bool readConstant(const il::Instruction& instruction);
    Operand loadVariable(const Variable& variable);
    bool readArithmetic(const il::Instruction& instruction);
    bool readVariable(const il::Instruction& instruction);
    bool readMemory(const il::Instruction& instruction);
    bool readObject(const il::Instruction& instruction);
    void readElement(const il::Instruction& instruction);
    void readField(const il::Instruction& instruction);
    bool readControl(const il::Instruction& instruction);
    void branch(llvm::Value* condition, uint32_t target);
    void allocateOnStack(llvm::Value* bytes);

    void push(const Operand& operand);
    Operand pop();
    Stack pop(size_t count);

    Emitter emit_;
    const clr::Method& method_;
    std::vector<Variable> variables_;
    Stack stack_;
    /// The instruction being read, the first of its block, and the prefixes in front of it.
    uint32_t index_ = 0, blockStart_ = 0;
    const clr::Type* constrained_ = nullptr;
    bool isVolatile_ = false, isReadOnly_ = false, isUnaligned_ = false;
};

} // namespace kiln::import
