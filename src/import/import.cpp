#include "import/import.h"

#include "import/unit.h"
#include "ir/item.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

constexpr uint64_t mostInstructions = 1'000'000;

std::optional<Refusal> whyNoBody(import::Unit& unit, const clr::Method& body, bool hasTarget) {
    if (std::optional<Reason> reason = forbiddenBecause(body))
        return Refusal{*reason, body.handle};
    if (hasTarget && body.hasThis() && body.owner->isValueType())
        return Refusal{Reason::Boxing, body.owner->handle};
    if (unit.code(body).empty())
        return Refusal{Reason::NoCode, body.handle};
    if (unit.callee(body, false).size > mostInstructions)
        return Refusal{Reason::TooLarge, body.handle};
    return std::nullopt;
}

} // namespace

Imported importKernel(LLVMContext& context, clr::Clr& clr, const Options& options, uint32_t rank, bool longIndex) {
    import::Unit unit(context, clr, options);
    IRBuilder<> ir(context);
    auto* type = FunctionType::get(ir.getVoidTy(), SmallVector<Type*>(rank, ir.getIntNTy(longIndex ? 64 : 32)), false);
    Function* item = Function::Create(type, Function::ExternalLinkage, itemName, unit.module());
    ir.SetInsertPoint(BasicBlock::Create(context, "", item));

    const clr::Method& body = clr.launchBody();
    bool hasTarget = body.operandCount() > rank;
    if (std::optional<Refusal> refusal = whyNoBody(unit, body, hasTarget)) {
        Marker{Marker::Refusal, unit.addRefusal(*refusal)}.create(ir, ir.getVoidTy());
    } else {
        SmallVector<Value*> arguments;
        if (hasTarget) {
            CallInst* target = Marker{Marker::Target}.create(ir, ir.getInt64Ty());
            if (body.hasThis())
                target->addRangeRetAttr(ConstantRange(APInt(64, 1), APInt(64, 0)));
            arguments.push_back(target);
        }
        for (Argument& index : item->args()) {
            unsigned bits = index.getType()->getIntegerBitWidth();
            index.addAttr(Attribute::NoUndef);
            index.addAttr(Attribute::get(context, Attribute::Range,
                                         ConstantRange(APInt(bits, 0), APInt::getSignedMaxValue(bits))));
            arguments.push_back(&index);
        }
        unit.describe(*item, 0);
        ir.SetCurrentDebugLocation(FrameTable::location(*item, 0));
        ir.CreateCall(unit.callee(body, false).function, arguments);
    }
    ir.CreateRetVoid();
    return unit.finish();
}

} // namespace kiln
