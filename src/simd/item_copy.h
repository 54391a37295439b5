#pragma once

#include "simd/vectorize.h"

namespace kiln {

/// A copy of the item with the parameters of a VectorFunction, for the phases to work on. It still returns void.
class ItemCopy {
public:
    ItemCopy(llvm::Function& item, unsigned rank, Lanes lanes);
    ItemCopy(const ItemCopy&) = delete;
    ItemCopy& operator=(const ItemCopy&) = delete;
    ~ItemCopy() { function_->eraseFromParent(); }

    llvm::Function& function() const { return *function_; }
    llvm::Value* fault() const { return function_->getArg(itemParameters_); }
    llvm::Value* scratch() const { return function_->getArg(itemParameters_ + 1); }
    llvm::Value* count() const { return function_->getArg(itemParameters_ + 2); }

    /// Runs the phases that keep the function scalar, and returns the scratch bytes that `width` lanes need.
    uint64_t prepareFor(unsigned width);

    /// Moves the body to a new function, in which `ret void` becomes `ret true`.
    llvm::Function* release(const llvm::Twine& name);

private:
    llvm::Function* function_ = nullptr;
    unsigned itemParameters_;
};

} // namespace kiln
