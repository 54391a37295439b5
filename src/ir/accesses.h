#pragma once

#include "ir/intrinsics.h"

#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

namespace kiln {

inline llvm::SmallVector<CheckCall*> checksOf(llvm::Function& function) {
    llvm::SmallVector<CheckCall*> checks;
    for (llvm::Instruction& instruction : llvm::instructions(function))
        if (auto* check = llvm::dyn_cast<CheckCall>(&instruction))
            checks.push_back(check);
    return checks;
}

/// The address of a load, a store or an atomic update, and null for any other instruction.
inline llvm::Value* accessedPointer(llvm::Instruction& instruction) {
    auto location = llvm::MemoryLocation::getOrNone(&instruction);
    return location ? const_cast<llvm::Value*>(location->Ptr) : nullptr;
}

/// What a pointer may point into: arguments, allocas and globals, or else the values at which the search ended.
inline llvm::SmallVector<const llvm::Value*, 4> objectsOf(const llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*, 4> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    return objects;
}

/// Whether `object` is a region that nothing writes during the launch.
inline bool isUnchangingRegion(const llvm::Value* object) {
    const auto* region = llvm::dyn_cast<llvm::Argument>(object);
    return region && region->hasNoAliasAttr() && region->onlyReadsMemory();
}

/// Turns an atomic access to memory that no other thread can reach into plain ones.
void makePlain(llvm::Instruction& atomic);

} // namespace kiln
