#pragma once

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

#include <cstdint>

namespace kiln {

inline constexpr unsigned maxVectorWidth = 128;
inline constexpr unsigned scratchAlignment = 64;

enum class Lanes {
    /// All lanes run: the body of the main loop.
    All,
    /// Only the first `count` lanes run: a tail.
    Counted,
};

/// A function that runs the items x, x + 1, ... of one row side by side:
///
///   define internal i1 @NAME(<the item's parameters>, ptr %fault, ptr %scratch)               ; Lanes::All
///   define internal i1 @NAME(<the item's parameters>, ptr %fault, ptr %scratch, i32 %count)   ; Lanes::Counted
///
/// It returns true, or, as soon as a check fails, fills the kiln_fault (unused indices are 0) and returns false.
/// `count` is 1 to the width. It is meant to be inlined and then optimised. Math functions become calls such as
/// `<8 x float> @kiln.math.sin.v8f32(<8 x float>)` of the whole width; those with uniform arguments stay scalar.
struct VectorFunction {
    llvm::Function* function = nullptr;
    /// The size of the memory at `scratch`, which is the thread's own, has scratchAlignment and may hold anything.
    /// If the item calls `kiln.worker`, it starts with the i32 answer for lane 0; the other lanes count up from that.
    uint64_t scratchBytes = 0;
};

/// Whether a loop may wait for another item. In lockstep, that item could be a lane that waits for this loop to end.
bool mayWait(llvm::Function& item);

/// The number of items that are best run side by side on `target`; 1 where scalar code wins.
/// A `requested` width other than 0 is returned as it is, unless items wait for each other and would deadlock in
/// lockstep.
unsigned chooseWidth(llvm::Function& item, unsigned rank, const llvm::TargetMachine& target, unsigned requested = 0);

struct WidthChoice {
    unsigned best = 1;
    /// Scalar code beside vectors or the reverse, where the estimates are too close to be trusted; otherwise 0.
    unsigned rival = 0;
};

/// The same, with the runner-up.
WidthChoice chooseWidths(llvm::Function& item, unsigned rank, const llvm::TargetMachine& target, unsigned requested);

/// Adds the vector form of `item` to its module, and leaves `item` as it is.
///
/// `item` obeys ir/item.h: its first parameter is x, its first `rank` are indices, and all but x are the same in every
/// lane. `width` is a power of two up to maxVectorWidth. At width 1 only checks and private memory are lowered.
/// `nsw` and `nuw` on index arithmetic are believed, and save run-time tests for wrapping.
VectorFunction vectorize(llvm::Function& item, unsigned rank, const llvm::TargetMachine& target, unsigned width,
                         Lanes lanes);

} // namespace kiln
