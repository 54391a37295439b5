#pragma once

#include "simd/access_groups.h"
#include "simd/lane_builder.h"

/// Replaces gathers from a small table by permutations of the registers that hold it.
///
///   %v = load float, ptr (%bones + 64 * %index + 4)   =>   %column = <bones[0].M12, bones[1].M12, ...>   ; once a row
///                                                          %v = vpermi2d %column, %index
///
/// A table is a constant global, or a `noalias readonly` parameter whose `dereferenceable` bytes are all of it.
namespace kiln {

/// No larger region can be a table.
inline constexpr uint64_t maxTableBytes = 8192;

/// How many permutations give one register of the loaded values; 0 if `load` is no look-up, or a gather is faster.
/// `sharers` is the size of its access group.
unsigned permutationsFor(llvm::Instruction& load, size_t sharers, const SimdTarget& target);

/// The vector of a load for which `permutationsFor` is not 0.
llvm::Value* lookUp(LaneBuilder& builder, llvm::LoadInst& load);

/// The numbers of the parameters that would be tables if they were known to be small.
llvm::SmallVector<unsigned> findPossibleTables(llvm::Function& item, unsigned rank);

/// Moves the loads of tables to the entry of a function into whose loop a vector function has been inlined.
void hoistTables(llvm::Function& function);

} // namespace kiln
