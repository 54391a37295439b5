#include "import/intrinsics_queries.h"

#include "ir/element_index.h"

using namespace llvm;

namespace kiln::import {

Expansion expandElementIndex(const IntrinsicCall& call) {
    if (!call.is("Mark"))
        return std::nullopt;
    markElement(call.emit.ir, call.value(0));
    return Operand{};
}

Expansion expandRelaxed(const IntrinsicCall& call) {
    IRBuilder<>& ir = call.emit.ir;
    constexpr Align word = Align::Of<uint64_t>();
    if (call.is("Write")) {
        ir.CreateAlignedStore(call.value(1), call.pointer(0), word)->setAtomic(AtomicOrdering::Monotonic);
        return Operand{};
    }
    LoadInst* load = ir.CreateAlignedLoad(ir.getInt64Ty(), call.pointer(0), word);
    load->setAtomic(AtomicOrdering::Monotonic);
    return call.returning(load);
}

} // namespace kiln::import
