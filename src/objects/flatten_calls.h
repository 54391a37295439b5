#pragma once

#include <llvm/IR/Function.h>

namespace kiln {

/// How the stack holds the values that a function needs after a recursive call.
enum class Frames : uint8_t {
    Whole,
    /// Those that decide which calls follow have memory of their own. If they are the same for all items, the
    /// vectoriser then sees that. This takes more address space, which only the CPU has to spare.
    SteeringApart
};

/// Whether a function of the module can reach itself.
bool hasRecursion(llvm::Module& module);

/// Merges all functions that the item still calls into it, since back ends take one function without calls.
///
///   f(n): ...; r = f(n - 1); use(r, n)      =>      loop: switch state
///                                                     enter:  ...; push n, resume; n = n - 1; state = enter
///                                                     resume: pop n; use(r, n); state = the top of the stack
///
/// Each set of mutually recursive functions becomes one such loop, in which a tail call pushes nothing. All share one
/// private stack of `stackLimit` bytes, whose overflow fails a check with `overflowSite`. Large functions with many
/// callers become states of a loop around the item, and need no stack.
///
/// The module may hold no marker but Slot, and loses its debug information if there is anything to merge.
bool flattenCalls(llvm::Function& item, uint32_t stackLimit, uint32_t overflowSite, Frames frames = Frames::Whole);

} // namespace kiln
