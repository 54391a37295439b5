#pragma once

#include "simd/vectorize.h"

/// The functions of cpu_code.h, which unpack a launch's arguments. Each inlines and deletes the function it wraps.
namespace kiln {

/// Adds a RowFunction that loops over `gang`, which `vectorize` made from `item`.
void addRowFunction(llvm::StringRef name, llvm::Function& gang, const llvm::Function& item, unsigned rank,
                    unsigned width, Lanes lanes);

/// Adds the GuardFunction for the guard of an Interior.
void addGuardFunction(llvm::Function& guard, unsigned rank);

} // namespace kiln
