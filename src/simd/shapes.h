#pragma once

#include "simd/divergence.h"
#include "simd/strides.h"

namespace kiln {

/// How a value differs between the active lanes.
struct Shape {
    Stride stride;

    static Shape uniform() { return {0}; }
    static Shape varying() { return {}; }

    bool isUniform() const { return stride == 0; }
    bool isVarying() const { return !stride; }
    bool operator==(const Shape&) const = default;
};

/// The shape of every value of a prepared function whose first parameter is x.
///
///   %row = mul %y, %width       ; uniform: stays scalar
///   %i = add %row, %x           ; stride 1: stays scalar, and stands for lane 0
///   %v = load ...%i...          ; varying: becomes a vector
class Shapes {
public:
    /// `varying` are further values to take for that, such as allocas of which each lane is yet to get a copy.
    explicit Shapes(const BlockOrder& order, llvm::ArrayRef<const llvm::Value*> varying = {});

    /// Constants, slots and instructions that were added without a shape are uniform.
    Shape of(const llvm::Value* value) const { return shapes_.lookup_or(value, Shape::uniform()); }
    bool isUniform(const llvm::Value* value) const { return of(value).isUniform(); }
    bool isVarying(const llvm::Value* value) const { return of(value).isVarying(); }
    bool isDivergent(const llvm::Loop* loop) const { return divergence_.isDivergent(loop); }

    void set(const llvm::Value* value, Shape shape) { shapes_[value] = shape; }
    void forget(const llvm::Value* value) { shapes_.erase(value); }

    void print(llvm::raw_ostream& out) const;

private:
    bool update(llvm::Instruction& instruction);
    Shape compute(const llvm::Instruction& instruction) const;
    Shape computePhi(const llvm::PHINode& phi) const;
    bool leftDivergentLoop(const llvm::Value* value, const llvm::BasicBlock* user) const;

    const BlockOrder& order_;
    Divergence divergence_;
    llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

} // namespace kiln
