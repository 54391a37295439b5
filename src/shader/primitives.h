#pragma once

#include <llvm/IR/IRBuilder.h>

/// What LLVM has no instruction for is inline assembly, whose text is an expression in the names of the preludes:
///
///   %old = call i32 asm sideeffect "atomicAdd32(shared0[$0], $1)", "=r,r,r"(i32 %index, i32 1)
namespace kiln::shader {

enum class Effect : uint8_t { None, Reads, Any, Convergent };

/// `$K` in the text stands for argument K, of at most ten.
llvm::CallInst* emitPrimitive(llvm::IRBuilderBase& builder, llvm::Type* result, const llvm::Twine& text,
                              llvm::ArrayRef<llvm::Value*> arguments = {}, Effect effect = Effect::None);

/// A primitive without a result.
void emitStatement(llvm::IRBuilderBase& builder, const llvm::Twine& text, llvm::ArrayRef<llvm::Value*> arguments = {},
                   Effect effect = Effect::Any);

/// Replaces each instruction of type T for which `lower` gives a value. The builder is in front of the instruction.
template <typename T, typename Lower>
bool replaceEach(llvm::Function& function, Lower lower) {
    llvm::SmallVector<T*> found;
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* match = llvm::dyn_cast<T>(&instruction))
            found.push_back(match);
    bool changed = false;
    for (T* instruction : found) {
        llvm::IRBuilder<> builder(instruction);
        if (llvm::Value* replacement = lower(builder, *instruction)) {
            instruction->replaceAllUsesWith(replacement);
            instruction->eraseFromParent();
            changed = true;
        }
    }
    return changed;
}

/// Throws an InternalError that shows the value.
[[noreturn]] void cannotLower(const llvm::Value& value);

} // namespace kiln::shader
