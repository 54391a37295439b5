#pragma once

#include "simd/access_groups.h"
#include "simd/faults.h"
#include "simd/lane_builder.h"
#include "simd/likely_strides.h"
#include "simd/linearize.h"

namespace kiln {

/// Replaces the varying values of a linearised function by vectors, and its checks by branches to `faults`.
/// Uniform values stay as they are, and a strided one now stands for lane 0.
void widen(llvm::Function& function, Shapes& shapes, const BlockMasks& masks, FaultExit& faults,
           const SimdTarget& target, unsigned width);

// Its parts, each in a file of its own. They emit at the builder's position and return the vector of the result.

llvm::Value* widenArithmetic(LaneBuilder& builder, llvm::Instruction& instruction);
bool dividesInFloats(const llvm::Instruction& division, const SimdTarget& target);
llvm::Value* divideInFloats(LaneBuilder& builder, llvm::Instruction& division);
/// Declares the function that computes `call` for `lanes` sets of arguments.
llvm::Function* declareVectorMath(MathCall& call, unsigned lanes);
llvm::Value* widenCall(LaneBuilder& builder, llvm::CallInst& call);
llvm::Value* widenAtomic(LaneBuilder& builder, llvm::AtomicRMWInst& atomic);
/// Whether one atomic operation can serve all lanes.
bool isCombinable(const llvm::AtomicRMWInst& atomic, const Shapes& shapes);
/// Returns a vector for each load.
Values widenAccesses(LaneBuilder& builder, LikelyStrides& strides, const AccessGroup& group);
void widenCheck(LaneBuilder& builder, LikelyStrides& strides, CheckCall& check, FaultExit& faults);
/// Returns the scalar i1 that says whether `condition` holds in all active lanes.
llvm::Value* holdsInAllLanes(LaneBuilder& builder, LikelyStrides& strides, llvm::Value* condition);

} // namespace kiln
