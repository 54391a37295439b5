#pragma once

#include "simd/shapes.h"

namespace kiln {

/// For each block, the i1 that says whether a lane is active in it.
using BlockMasks = llvm::DenseMap<llvm::BasicBlock*, llvm::Value*>;

/// Makes all branches uniform, by partial linearisation (Moll and Hack 2018): both sides of a varying branch run in
/// turn under masks, phis become selects, and a divergent loop goes round while any lane is in it.
///
///   if (c) a = f(); else a = g();   =>   if (any(m & c)) t = f();  if (any(m & !c)) e = g();  a = m & !c ? e : t;
///
/// Uniform branches and loops stay. A block that touches memory, can trap or loops runs only with an active lane, so
/// its uniform values are those of a real item. `entryMask` must have an active lane too.
/// `shapes` learns the new values; `order` is out of date afterwards.
BlockMasks linearize(const BlockOrder& order, Shapes& shapes, llvm::Value* entryMask);

} // namespace kiln
