#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cmath>

namespace kiln {

/// A floating-point scalar or vector in the IR, whose operators emit code, so that formulas read as formulas.
class Real {
public:
    Real(llvm::IRBuilderBase& builder, llvm::Value* value) : builder_(&builder), value_(value) {}

    llvm::Value* value() const { return value_; }
    llvm::IRBuilderBase& builder() const { return *builder_; }
    bool isFloat() const { return value_->getType()->getScalarType()->isFloatTy(); }

    /// A constant of the same type.
    Real constant(double number) const { return with(llvm::ConstantFP::get(value_->getType(), number)); }
    Real constant(double forFloat, double forDouble) const { return constant(isFloat() ? forFloat : forDouble); }
    Real with(llvm::Value* other) const { return {*builder_, other}; }

    llvm::Value* bits() const {
        llvm::Type* type = value_->getType();
        return builder_->CreateBitCast(value_, type->getWithNewType(builder_->getIntNTy(type->getScalarSizeInBits())));
    }
    Real withBits(llvm::Value* bits) const { return with(builder_->CreateBitCast(bits, value_->getType())); }
    Real to(llvm::Type* element) const {
        return with(builder_->CreateFPCast(value_, value_->getType()->getWithNewType(element)));
    }

    Real operator-() const { return with(builder_->CreateFNeg(value_)); }
    Real operator+(Real other) const { return with(builder_->CreateFAdd(value_, other.value_)); }
    Real operator-(Real other) const { return with(builder_->CreateFSub(value_, other.value_)); }
    Real operator*(Real other) const { return with(builder_->CreateFMul(value_, other.value_)); }
    Real operator/(Real other) const { return with(builder_->CreateFDiv(value_, other.value_)); }
    /// These are false where either side is NaN.
    llvm::Value* operator<(Real other) const { return builder_->CreateFCmpOLT(value_, other.value_); }
    llvm::Value* operator>(Real other) const { return builder_->CreateFCmpOGT(value_, other.value_); }
    llvm::Value* equals(Real other) const { return builder_->CreateFCmpOEQ(value_, other.value_); }

    friend Real abs(Real a) { return a.with(a.builder_->CreateUnaryIntrinsic(llvm::Intrinsic::fabs, a.value_)); }
    friend Real fma(Real a, Real b, Real c) { return a.with(a.builder_->CreateFMA(a.value_, b.value_, c.value_)); }
    friend Real choose(llvm::Value* condition, Real a, Real b) {
        return a.with(a.builder_->CreateSelect(condition, a.value_, b.value_));
    }

private:
    llvm::IRBuilderBase* builder_;
    llvm::Value* value_;
};

} // namespace kiln
