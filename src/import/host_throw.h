#pragma once

#include "import/method_importer.h"
#include "import/throw_path.h"

namespace kiln::import {

/// Ends the block with a throw, if this instruction needs the managed heap and all paths from it throw.
///
///   if (n > limit)                             kernel:  check(n <= limit, site, n)
///       throw new Limit($"{n} is too many");   host:    n = words[0]; throw new Limit($"{n} is too many");
///
/// The kernel hands over the values that are live, and the site's program is the rest of the IL, which the CLR runs as
/// a method of (ulong* words, object[] objects): the method whose tokens it uses, [local's type], [opcode, operand] as
/// 64-bit integers. A branch's operand is the number of a step.
/// Where a handler may read the exception's fields, this sets `pendingThrow` instead, and the kernel goes on.
bool throwOnHost(Emitter& emit, uint32_t index, const Stack& stack, const std::vector<Variable>& variables);

} // namespace kiln::import
