#include "import/memberwise.h"

#include "import/calls.h"
#include "import/casts.h"
#include "import/objects.h"

using namespace llvm;

namespace kiln::import {

Operand cloneFields(Emitter& emit, const clr::Type& type, const clr::Method& clone, const Operand& original) {
    // The runtime keeps more in these than their fields.
    if (type.kind != clr::TypeKind::Class || type.has(clr::Type::Library) || type.has(clr::Type::Delegate))
        return emit.refuse(Reason::InsideRuntime, clone.handle, clone.result);
    Operand copy = Operand::reference(newObject(emit, type.handle), &type);
    for (const clr::Type* owner = &type; owner; owner = emit.clr.relative(clr::Relative::Base, *owner)) {
        for (const clr::Field* field : emit.clr.declaredFields(*owner)) {
            Value* source = fieldAddress(emit, original, *field);
            emit.copy(fieldAddress(emit, copy, *field), source, *field->type);
        }
    }
    return copy;
}

Operand compareFields(Emitter& emit, const clr::Type& type, const clr::Method& equals, const Stack& operands) {
    IRBuilder<>& ir = emit.ir;
    std::vector<const clr::Field*> fields = emit.clr.declaredFields(type);
    bool isBuffer = fields.size() == 1 && fields[0]->type->size != type.size;
    if (isBuffer || emit.clr.layout(type).hasAddresses)
        return emit.refuse(Reason::InsideRuntime, equals.handle, equals.result);

    BasicBlock* decided = emit.newBlock();
    PHINode* result = IRBuilder<>(decided).CreatePHI(ir.getInt1Ty(), 2);
    auto require = [&](Value* condition) {
        BasicBlock* rest = emit.newBlock();
        result->addIncoming(ir.getFalse(), ir.GetInsertBlock());
        ir.CreateCondBr(condition, rest, decided);
        ir.SetInsertPoint(rest);
    };
    Operand other = castObject(emit, operands[1], type, false);
    require(other.kind == Operand::Boxed ? ir.getTrue() : ir.CreateIsNotNull(other.value));
    Value* mine = unbox(emit, operands[0], type);
    Value* theirs = unbox(emit, other, type);

    for (const clr::Field* field : fields) {
        auto boxed = [&](Value* owner) {
            return box(emit, emit.load(emit.offsetBy(owner, field->offset), *field->type), *field->type);
        };
        Operand left = boxed(mine), right = boxed(theirs);
        BasicBlock* equal = emit.newBlock();
        if (left.kind == Operand::Reference) {
            BasicBlock *null = emit.newBlock(), *notNull = emit.newBlock();
            ir.CreateCondBr(ir.CreateIsNull(left.value), null, notNull);
            ir.SetInsertPoint(null);
            require(ir.CreateIsNull(right.value));
            ir.CreateBr(equal);
            ir.SetInsertPoint(notNull);
        }
        require(ir.CreateIsNotNull(call(emit, equals, {left, right}, true).value));
        ir.CreateBr(equal);
        ir.SetInsertPoint(equal);
    }
    result->addIncoming(ir.getTrue(), ir.GetInsertBlock());
    ir.CreateBr(decided);
    ir.SetInsertPoint(decided);
    return emit.boolean(result);
}

} // namespace kiln::import
