#pragma once

#include "simd/shapes.h"
#include "simd/simd_target.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace kiln {

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// Writes vector code in front of the scalar instruction that it replaces.
class LaneBuilder : public llvm::IRBuilder<> {
public:
    LaneBuilder(llvm::Function& function, const Shapes& shapes, const SimdTarget& target, unsigned width);

    const Shapes& shapes() const { return shapes_; }
    const SimdTarget& target() const { return target_; }
    unsigned width() const { return width_; }

    /// `active` is the block's scalar mask.
    void moveTo(llvm::Instruction* position, llvm::Value* active);

    llvm::Type* wideType(llvm::Type* scalar) const;
    /// The vector of a scalar value of any shape.
    llvm::Value* wide(llvm::Value* scalar);
    void define(llvm::Value* scalar, llvm::Value* vector) { vectors_[scalar] = vector; }
    llvm::Value* splat(llvm::Value* value) { return CreateVectorSplat(width_, value); }
    llvm::Value* concatenate(llvm::ArrayRef<llvm::Value*> vectors);
    /// <0, step, 2 * step, ...>
    llvm::Constant* steps(llvm::Type* integer, int64_t step) const;

    /// What a scalar value is in the active lane `index`, an i32.
    llvm::Value* lane(llvm::Value* scalar, llvm::Value* index);

    bool allActive() const;
    llvm::Value* mask() { return wide(active_); }
    /// `vector` in the active lanes, and `otherwise` in the others.
    llvm::Value* whereActive(llvm::Value* vector, llvm::Value* otherwise);
    llvm::Value* any(llvm::Value* mask);
    llvm::Value* all(llvm::Value* mask);
    llvm::Value* firstLane(llvm::Value* mask);
    llvm::Value* lastLane(llvm::Value* mask);

    enum class Odds { Even, Likely };

    /// Emits an if-else, and returns phis of what its sides give. A constant condition emits one side.
    Values choose(llvm::Value* condition, Odds odds, llvm::function_ref<Values()> whenTrue,
                  llvm::function_ref<Values()> whenFalse);

    /// Emits a loop over the active lanes in rising order. Returns the vector of the body's results, if it has any.
    llvm::Value* forEachLane(llvm::Type* result, llvm::function_ref<llvm::Value*(llvm::Value* index)> body);

    /// Runs a copy of `instruction` for each active lane. This suits every instruction.
    llvm::Value* replicate(llvm::Instruction& instruction);

private:
    llvm::Value* bitsOf(llvm::Value* mask) { return CreateBitCast(mask, getIntNTy(width_)); }
    bool isCheapInScalars(const llvm::Value* scalar, unsigned& budget) const;
    llvm::AllocaInst* buffer(llvm::Type* element);

    llvm::Function& function_;
    const Shapes& shapes_;
    const SimdTarget& target_;
    unsigned width_;
    llvm::Value* active_ = nullptr;
    llvm::DenseMap<llvm::Value*, llvm::Value*> vectors_;
    llvm::DenseMap<llvm::Type*, llvm::AllocaInst*> buffers_;
};

} // namespace kiln
