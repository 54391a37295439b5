#pragma once

#include <llvm/IR/Instructions.h>

#include <cstdint>

namespace kiln {

/// Gives each of `width` lanes its own copy of every alloca, and returns the bytes that this takes at `scratch`,
/// with the `scratchBytes` that are already in use.
///
/// Where all uses of an alloca are known, the copies are interleaved (a struct of arrays), so that an access at a
/// uniform offset is contiguous:
///
///   load float, (%array + %offset)   =>   load float, (%storage + %offset * width + kiln.lane() * 4)
///
/// The others lie end to end, but one copy serves if all would hold the same. A few kilobytes stay on the stack.
uint64_t layOutPrivateMemory(llvm::Function& function, unsigned width, llvm::Value* scratch, uint64_t scratchBytes = 0);

uint64_t bytesPerLane(const llvm::AllocaInst& alloca);

/// Replaces one alloca by the copy of `lane`, an i64, among `width` of them in `storage`.
void giveEachLaneACopy(llvm::AllocaInst& alloca, llvm::Value* storage, llvm::Value* lane, unsigned width);

/// Whether `access` is to interleaved memory, where the inactive lanes' elements may be read and written back.
bool isInterleaved(const llvm::Instruction& access);

} // namespace kiln
