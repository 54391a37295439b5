#include "import/intrinsics.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kiln::import {
namespace {

/// Says that columns at different offsets never overlap, which their addresses do not show. LLVM then drops the
/// stores that only put back what was loaded.
void tagColumn(Instruction& access, const clr::Leaf& column) {
    MDBuilder metadata(access.getContext());
    MDNode* type = metadata.createTBAAScalarTypeNode("column " + std::to_string(column.offset),
                                                     metadata.createTBAARoot("kiln.columns"));
    access.setMetadata(LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
}

} // namespace

Expansion expandColumnAccess(const IntrinsicCall& call) {
    const bool reads = call.is("Read");
    if (!reads && !call.is("Write"))
        return std::nullopt;
    Emitter& emit = call.emit;
    IRBuilder<>& ir = emit.ir;
    const clr::Type& type = *call.method.owner->arguments.at(0);
    Value* element = emit.temporary(type.size);
    if (reads)
        emit.zero(element, type);
    else
        emit.store(element, call.operands[3], type);

    for (const clr::Leaf& column : emit.clr.columns(type)) {
        Type* stored = emit.storageType(column.kind);
        Value* first = ir.CreatePtrAdd(call.pointer(0), ir.CreateMul(call.value(1), ir.getInt64(column.offset)));
        Value* cell = ir.CreateGEP(stored, first, call.value(2));
        Value* member = emit.offsetBy(element, column.offset);
        // The capacity is a multiple of every size, so even the fields of a packed struct are aligned here.
        const Align aligned(sizeOf(column.kind));
        LoadInst* load = ir.CreateAlignedLoad(stored, reads ? cell : member, reads ? aligned : Align(1));
        StoreInst* store = ir.CreateAlignedStore(load, reads ? member : cell, reads ? Align(1) : aligned);
        tagColumn(reads ? static_cast<Instruction&>(*load) : *store, column);
    }
    return reads ? emit.load(element, type) : Operand{};
}

} // namespace kiln::import
