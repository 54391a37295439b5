#pragma once

#include "objects/class_flow.h"
#include "objects/inliner.h"

#include <map>

namespace kiln::objects {

/// Turns calls of dispatchers into calls of their targets, and answers class tests.
///
/// The dispatchers themselves stay as they are. Each case that is needed becomes a function of its own, a target, and
/// a call with several targets calls a function that switches among just those.
class Devirtualizer {
public:
    /// Which calls to take, from those that can only gain to all.
    enum class Reach {
        /// Those with one target.
        Single,
        /// Also those whose receivers are all made in sight of the call.
        Local,
        /// All, even if they recur.
        All,
    };

    explicit Devirtualizer(Inliner& inliner) : inliner_(inliner) {}

    /// Without a `flow`, only classes that are constants are known.
    bool run(llvm::Function& function, Reach reach, const ClassFlow* flow);

    /// The prepared function that a dispatcher calls for a class, or null if it has no such case.
    llvm::Function* target(llvm::Function& dispatcher, int32_t objectClass);

private:
    using Cases = std::map<int32_t, llvm::Function*>;

    bool resolveDispatch(llvm::CallInst& call, Reach reach, const ClassSet& possible);
    llvm::Function& switchAmong(llvm::Function& dispatcher, const Cases& cases);

    Inliner& inliner_;
    /// By dispatcher and class; and by dispatcher and the method, or else the block, that a case runs.
    llvm::DenseMap<std::pair<llvm::Function*, int32_t>, llvm::Function*> targets_;
    llvm::DenseMap<std::pair<llvm::Function*, llvm::Value*>, llvm::Function*> sharedTargets_;
    std::map<std::pair<llvm::Function*, Cases>, llvm::Function*> switches_;
};

} // namespace kiln::objects
