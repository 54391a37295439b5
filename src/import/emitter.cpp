#include "import/emitter.h"

#include "import/objects.h"
#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "support/error.h"

using namespace llvm;

namespace kiln::import {
namespace {

const il::Code noCode;
const std::vector<clr::Clause> noClauses;

clr::CoreType exceptionOf(SiteKind kind) {
    switch (kind) {
    case SiteKind::Null: return clr::CoreType::NullReferenceException;
    case SiteKind::Index: return clr::CoreType::IndexOutOfRangeException;
    case SiteKind::DivideByZero: return clr::CoreType::DivideByZeroException;
    case SiteKind::Overflow: return clr::CoreType::OverflowException;
    case SiteKind::InvalidCast: return clr::CoreType::InvalidCastException;
    case SiteKind::ArrayTypeMismatch: return clr::CoreType::ArrayTypeMismatchException;
    default: throw InternalError("this exception cannot be caught");
    }
}

bool isTrue(const Value* condition) {
    return PatternMatch::match(condition, PatternMatch::m_One());
}

} // namespace

Emitter::Emitter(Unit& unit, const clr::Method& method, Callee& callee, Guard guard, Role role)
    : Values(unit, *callee.function), method(method), code(role == Stub ? noCode : unit.code(method)),
      clauses(role == Stub ? noClauses : clr.body(method).clauses), flow(*this, code, clauses, callee.widenings),
      callee_(callee), callerGuard_(guard),
      callerRecord_(guard == Guard::None ? nullptr : function.getArg(function.arg_size() - 1)),
      handlers_(clauses.size()) {}

void Emitter::moveTo(const il::Instruction& instruction) {
    offset_ = instruction.offset;
    ir.SetCurrentDebugLocation(FrameTable::location(function, offset_));
}

void Emitter::check(Value* ok, SiteKind kind, ArrayRef<Value*> words) {
    if (isTrue(ok))
        return;
    if (!isGuarded())
        return checkOrFail(ok, kind, words);
    BasicBlock *passed = newBlock(), *failed = newBlock();
    ir.CreateCondBr(ok, passed, failed);
    ir.SetInsertPoint(failed);
    raise({unit.addSite({kind, {}}), {words.begin(), words.end()}}, &clr.type(exceptionOf(kind)));
    ir.SetInsertPoint(passed);
}

void Emitter::checkIndex(Value* index, Value* length) {
    if (unit.options.boundsChecks)
        check(ir.CreateICmpULT(index, ir.CreateZExt(length, index->getType())), SiteKind::Index);
}

void Emitter::checkOrFail(Value* ok, SiteKind kind, ArrayRef<Value*> words) {
    if (!isTrue(ok))
        CheckCall::create(ir, ok, ir.getInt32(unit.addSite({kind, {}})), words);
}

Operand Emitter::invoke(const Callee& called, const clr::Method& target, ArrayRef<Operand> operands,
                        Value* receiverClass) {
    if (called.isTrivial && target.result->kind != clr::TypeKind::Struct)
        return fromStorage(called.constant, *target.result);

    SmallVector<Value*> arguments;
    if (receiverClass)
        arguments.push_back(receiverClass);
    Value* result = target.result->kind == clr::TypeKind::Struct ? temporary(target.result->size) : nullptr;
    if (result)
        arguments.push_back(result);
    if (target.hasThis())
        arguments.push_back(target.owner->isValueType() ? addressOf(operands[0], *target.owner)
                                                        : asReference(operands[0]));
    for (auto [operand, parameter] : zip(operands.drop_front(target.hasThis()), target.parameters)) {
        // The callee may change its copy, which `dup` may have shared.
        bool isShared = operand.kind == Operand::Struct && operand.isDuplicate;
        arguments.push_back(toStorage(isShared ? load(operand.value, *parameter) : operand, *parameter));
    }
    Value* record = isGuarded() ? currentRecord() : nullptr;
    if (record)
        arguments.push_back(record);
    bool mayThrow = record && (called.mayThrow || !called.finished);
    if (mayThrow)
        ir.CreateStore(ir.getInt32(0), word(record, classWord));

    Value* returned = ir.CreateCall(called.function, arguments);
    if (mayThrow) {
        BasicBlock *threw = newBlock(), *rest = newBlock();
        ir.CreateCondBr(ir.CreateIsNull(ir.CreateLoad(ir.getInt32Ty(), word(record, classWord))), rest, threw);
        ir.SetInsertPoint(threw);
        bool mayRunFinally = called.mayRunFinally || !called.finished;
        callee_.mayRunFinally |= mayRunFinally;
        if (mayRunFinally && filterObserves())
            refuse(Reason::FilterBeforeFinally, target.handle);
        unwind();
        ir.SetInsertPoint(rest);
    }
    return fromStorage(result ? result : returned, *target.result);
}

void Emitter::raise(const Origin& origin, const clr::Type* type, Value* object) {
    if (!isGuarded()) {
        CheckCall::create(ir, ir.getFalse(), ir.getInt32(origin.site), origin.words);
        ir.CreateUnreachable();
        return;
    }
    unit.classes.add(type->handle);
    Value* site = Marker{Marker::Site, static_cast<int32_t>(origin.site)}.create(ir, ir.getInt32Ty());
    if (guard() == Guard::Object) {
        object = object ? object : newObject(*this, type->handle);
        storeOrigin(hiddenField(*this, object, clr::HiddenField::ExceptionOrigin), site, origin.words);
    }
    fillRecord(ir.getInt32(type->handle), object, site, origin.words);
}

void Emitter::throwObject(const Operand& exception) {
    if (exception.caughtBy && clauses[*exception.caughtBy].handles(offset_) && !filtering())
        return rethrow(*exception.caughtBy);
    Value* object = asReference(exception);
    checkNotNull(object);
    uint32_t site = unit.addSite({.kind = SiteKind::ThrowObject, .program = {}, .usesObjects = true});
    if (!isGuarded())
        return raise({site, {object}}, nullptr);
    Value* exceptionClass = classOf(*this, object);
    fillRecord(exceptionClass, object, Marker{Marker::Site, static_cast<int32_t>(site)}.create(ir, ir.getInt32Ty()),
               object);
}

void Emitter::fillRecord(Value* exceptionClass, Value* object, Value* site, ArrayRef<Value*> words) {
    Value* record = currentRecord();
    ir.CreateStore(exceptionClass, word(record, classWord));
    ir.CreateStore(object ? object : ir.getInt64(0), word(record, objectWord));
    storeOrigin(word(record, siteWord), site, words);
    unwind();
}

void Emitter::storeOrigin(Value* address, Value* site, ArrayRef<Value*> words) {
    ir.CreateStore(site, address);
    for (auto [index, value] : enumerate(words))
        ir.CreateStore(value, word(address, 1 + index));
}

void Emitter::returnValue(const Operand& result, Value* resultAddress) {
    if (method.result->kind == clr::TypeKind::Struct)
        store(resultAddress, result, *method.result);
    if (function.getReturnType()->isVoidTy())
        ir.CreateRetVoid();
    else
        ir.CreateRet(toStorage(result, *method.result));
}

void Emitter::abandon() {
    if (function.getReturnType()->isVoidTy())
        ir.CreateRetVoid();
    else
        ir.CreateRet(Constant::getNullValue(function.getReturnType()));
}

} // namespace kiln::import
