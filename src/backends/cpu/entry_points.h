#pragma once

#include "ir/item.h"
#include "simd/vectorize.h"

/// The functions of cpu_code.h, which unpack a launch's arguments. Each inlines and deletes the function it wraps.
namespace kiln {

/// One of the launch's regions, as a row function sees it.
struct Region {
    const RegionUse* use;
    llvm::Value* address;
    llvm::Value* bytes;
};

/// A RowFunction that has not been optimised yet, and what its entry block loads from the launch.
struct Row {
    llvm::Function* function = nullptr;
    llvm::Value* itemCount = nullptr;
    llvm::SmallVector<Region> regions;

    /// The region that a pointer is derived from, or null.
    const Region* regionOf(const llvm::Value* pointer) const;
};

/// Adds a RowFunction that loops over `gang`, which `vectorize` made from `item`. One that is `noinline` stays a call.
Row addRowFunction(llvm::StringRef name, llvm::Function& gang, const llvm::Function& item, const Signature& signature,
                   unsigned width, Lanes lanes);

/// With `sharesStack`, the callee's allocas last only for the call, so that other callees can have the same memory.
void inlineAndDeleteCallee(llvm::CallInst& call, bool sharesStack = false);

/// Adds the GuardFunction for the guard of an Interior.
void addGuardFunction(llvm::Function& guard, unsigned rank);

} // namespace kiln
