#pragma once

#include "shader/dialect.h"
#include "shader/shader.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::shader {

/// Adds the function that a thread runs, which calls the item function, and marks that for inlining. Its parameters
/// are the words of a Dispatch and then the slots.
///
///   define void @kiln.item(i32 %x, ptr %a)   =>   define void @kiln_entry(..., i32 %extent, ..., ptr %a)
///                                                   %x = threadIndex(0) + %origin
///                                                   if (%x < %extent) the item
///
/// Each check gets the item's indices behind its words. For a driver on a CPU, a short item is called twice.
llvm::Function& buildEntry(llvm::Module& module, const Signature& signature, bool isOnCpu);

/// The entry's parameter for the field of Dispatch at `offset`, or for one axis of it.
inline llvm::Argument* dispatchField(llvm::Function& entry, size_t offset, unsigned axis = 0) {
    return entry.getArg(offset / sizeof(uint64_t) + axis);
}

inline llvm::Argument* slotParameter(llvm::Function& entry, unsigned slot) {
    return dispatchField(entry, sizeof(Dispatch), slot);
}

llvm::SmallVector<llvm::Value*, 3> emitGlobalIndices(llvm::IRBuilderBase& builder, llvm::Function& entry,
                                                     unsigned rank);
llvm::Value* emitFlatLocalIndex(llvm::IRBuilderBase& builder, const GroupShape& group);

/// A bit for each lane of the item's subgroup that has an item.
llvm::Value* emitLaneMask(llvm::IRBuilderBase& builder, const GroupShape& group);

/// Whether a pointer of the entry leads to memory that does not change during the launch.
bool isFixed(const llvm::Value* pointer);

/// Whether an instruction of the entry may give the items of a group different results from the same operands.
bool differsBetweenItems(const llvm::Instruction& instruction);

/// Replaces the module's constant globals by addresses in the device's copy of `constants`, to which it adds those that
/// are not yet there.
void placeConstants(llvm::Function& entry, std::string& constants);

/// Packs the parameters that the entry uses into an argument block, reads them from there, and notes the layout in
/// `shader`.
ByValue packArguments(llvm::Function& entry, const Target& target, Shader& shader);

} // namespace kiln::shader
