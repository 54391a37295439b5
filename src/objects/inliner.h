#pragma once

#include "objects/call_graph.h"

namespace kiln::objects {

/// Inlines from the leaves up and on demand, so that a function is simplified once, and only if it may be called.
/// Dispatchers, class tests, one function of each cycle, and large functions with many callers are left as calls.
class Inliner {
public:
    explicit Inliner(std::function<void(llvm::Function&)> simplify) : simplify_(std::move(simplify)) {}

    /// Simplifies `root` and all that it calls, each after inlining into it, unless that has been done.
    void prepare(llvm::Function& root);

    /// Inlines the calls that a prepared function has gained, but not the calls that those bring, and simplifies it.
    void update(llvm::Function& function);

    /// Decides afresh about all that `root` still calls, once the cycles or the numbers of callers have changed.
    void reconsider(llvm::Function& root);

private:
    void visit(llvm::ArrayRef<llvm::Function*> functions);
    void visit(llvm::Function& function);
    bool inlineCalls(llvm::Function& caller);
    /// Whether the function is sure to be inlined into its only caller, which then does what this one leaves.
    bool isLinkOfChain(llvm::Function& function) const;
    bool shouldInline(llvm::Function& callee);

    std::function<void(llvm::Function&)> simplify_;
    llvm::DenseSet<const llvm::Function*> prepared_;
    /// Large functions that some link of a chain has left as calls.
    llvm::DenseSet<const llvm::Function*> postponed_;
    /// Kept, since a function has fewer callers with each call that is inlined.
    llvm::DenseMap<const llvm::Function*, bool> verdicts_;
};

/// Whether a function is a dispatcher or a class test, whose calls wait until the classes are known.
bool awaitsClasses(const llvm::Function& function);

} // namespace kiln::objects
