#pragma once

#include "objects/call_graph.h"

namespace kiln::objects {

/// The values of the mutually recursive `members` that decide which calls they make.
///
///   f(node, x): if (node.isLeaf) return x; return max(f(node.left, x), f(node.right, x))
///
/// Here those are `node` and what is loaded through it, but not `x` or the results.
llvm::DenseSet<const llvm::Value*> findSteeringValues(llvm::ArrayRef<llvm::Function*> members);

} // namespace kiln::objects
