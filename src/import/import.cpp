#include "import/import.h"

#include "import/calls.h"
#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {

Imported importKernel(LLVMContext& context, clr::Clr& clr, const Options& options, uint32_t rank, bool longIndex,
                      const GroupShape& group) {
    import::Unit unit(context, clr, options, group);
    IRBuilder<> ir(context);
    auto* type = FunctionType::get(ir.getVoidTy(), SmallVector<Type*>(rank, ir.getIntNTy(longIndex ? 64 : 32)), false);
    Function* item = Function::Create(type, Function::ExternalLinkage, itemName, unit.module());
    unit.describe(*item, 0);

    const clr::Method& body = clr.launchBody();
    import::Callee callee{item};
    import::Emitter emit(unit, body, callee, import::Guard::None, import::Emitter::Stub);
    import::Stack operands;
    if (body.operandCount() > (group ? 1 : rank)) {
        CallInst* target = Marker{Marker::Target}.create(emit.ir, ir.getInt64Ty());
        if (body.hasThis())
            target->addRangeRetAttr(ConstantRange(APInt(64, 1), APInt(64, 0)));
        operands.push_back(import::Operand::reference(target, body.hasThis() ? body.owner : body.parameters[0]));
    }
    for (Argument& index : item->args()) {
        unsigned bits = index.getType()->getIntegerBitWidth();
        index.addAttr(Attribute::NoUndef);
        index.addAttr(
            Attribute::get(context, Attribute::Range, ConstantRange(APInt(bits, 0), APInt::getSignedMaxValue(bits))));
        if (!group)
            operands.push_back(import::Operand::number(&index));
    }
    // A Group has no fields: its members are intrinsics.
    if (group)
        operands.push_back(emit.load(emit.temporary(body.parameters.back()->size), *body.parameters.back()));
    import::call(emit, body, operands, false);
    emit.ir.CreateRetVoid();
    return unit.finish();
}

} // namespace kiln
