#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// Leaves aggregates only as results of calls and cmpxchg that are taken apart at once, and spells out checked
/// arithmetic, whose result then has a stride like any other sum or product.
///
///   %pair = uadd.with.overflow(%a, %b)   =>   %sum = add %a, %b;  %overflow = icmp ult %sum, %a
void splitAggregates(llvm::Function& function);

} // namespace kiln
