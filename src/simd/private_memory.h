#pragma once

#include <llvm/IR/Function.h>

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
/// The others lie end to end. A few kilobytes stay on the stack.
uint64_t layOutPrivateMemory(llvm::Function& function, unsigned width, llvm::Value* scratch, uint64_t scratchBytes = 0);

/// Whether `access` is to interleaved memory, where the inactive lanes' elements may be read and written back.
bool isInterleaved(const llvm::Instruction& access);

} // namespace kiln
