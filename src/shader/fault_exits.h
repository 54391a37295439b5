#pragma once

#include "ir/intrinsics.h"

namespace kiln::shader {

/// Lowers the entry's checks to branches that all lead to one copy of the code that reports a fault.
///
///   check(%ok, site, words)   =>   if (!%ok) { note site and words;  goto report; }
///                                  report: if (exchange(claim, 1) == 0) fill the FaultReport
///
/// Drivers take time for each line of source, so a copy for each check would cost too much.
class FaultExits {
public:
    /// A site that is not reported: the item leaves because another has failed. Its check has no words.
    static constexpr uint32_t noSite = UINT32_MAX;

    /// Emits a check of that site.
    static void leaveUnless(llvm::IRBuilderBase& builder, llvm::Value* ok) {
        CheckCall::create(builder, ok, builder.getInt32(noSite));
    }

    FaultExits(llvm::Function& entry, unsigned rank);

    /// Where an item reports its fault, if it has one, and returns.
    llvm::BasicBlock& leaving() const { return *leaving_; }
    unsigned rank() const { return rank_; }

    /// Branches to `target` if the check fails, and returns the block on that edge. From there the item must come to
    /// `leaving`.
    llvm::BasicBlock* lower(CheckCall& check, llvm::BasicBlock& target);

    /// Notes that no item that has failed comes here, so that its words need no registers on the way.
    void excludeFrom(llvm::BasicBlock& block) { healthy_.push_back(&block); }

    /// An alloca that `finish` turns into phis.
    llvm::AllocaInst* variable(llvm::Constant* initial);

    void finish();

private:
    void emitReport();

    llvm::Function& entry_;
    unsigned rank_;
    llvm::BasicBlock* leaving_;
    llvm::SmallVector<llvm::AllocaInst*> variables_;
    llvm::AllocaInst* site_;
    /// By offset in the FaultReport.
    std::map<size_t, llvm::AllocaInst*> words_;
    llvm::SmallVector<llvm::BasicBlock*> healthy_;
};

} // namespace kiln::shader
