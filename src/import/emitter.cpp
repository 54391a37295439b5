#include "import/emitter.h"

#include "ir/intrinsics.h"
#include "ir/markers.h"
#include "support/error.h"

using namespace llvm;

namespace kiln::import {
namespace {

using Kind = clr::Clause::Kind;

constexpr unsigned tokenWord = 0, siteWord = 1, firstValueWord = 2;
constexpr unsigned recordBytes = 8 * (firstValueWord + maxFaultWords);

clr::CoreType exceptionOf(SiteKind kind) {
    switch (kind) {
    case SiteKind::Null: return clr::CoreType::NullReferenceException;
    case SiteKind::Index: return clr::CoreType::IndexOutOfRangeException;
    case SiteKind::DivideByZero: return clr::CoreType::DivideByZeroException;
    case SiteKind::Overflow: return clr::CoreType::OverflowException;
    default: throw InternalError("this exception cannot be caught");
    }
}

bool isTrue(const Value* condition) {
    return PatternMatch::match(condition, PatternMatch::m_One());
}

} // namespace

Emitter::Emitter(Unit& unit, const clr::Method& method, Callee& callee, bool guarded)
    : Values(unit, *callee.function), method(method), code(unit.code(method)), clauses(clr.body(method).clauses),
      flow(*this, code, clauses), callee_(callee),
      callerRecord_(guarded ? function.getArg(function.arg_size() - 1) : nullptr), handlers_(clauses.size()) {}

void Emitter::moveTo(const il::Instruction& instruction) {
    offset_ = instruction.offset;
    ir.SetCurrentDebugLocation(FrameTable::location(function, offset_));
}

std::optional<size_t> Emitter::protecting(uint32_t offset, size_t first) const {
    for (size_t i = first; i < clauses.size(); i++)
        if (clauses[i].protects(offset))
            return i;
    return std::nullopt;
}

std::optional<size_t> Emitter::catching() const {
    for (size_t i = 0; i < clauses.size(); i++)
        if (clauses[i].kind == Kind::Catch && clauses[i].handles(offset_))
            return i;
    return std::nullopt;
}

void Emitter::check(Value* ok, SiteKind kind) {
    if (isTrue(ok))
        return;
    if (!isGuarded())
        return checkOrFail(ok, kind, nullptr);
    BasicBlock *passed = newBlock(), *failed = newBlock();
    ir.CreateCondBr(ok, passed, failed);
    ir.SetInsertPoint(failed);
    raise({kind, {}}, &clr.type(exceptionOf(kind)), {});
    ir.SetInsertPoint(passed);
}

void Emitter::checkIndex(Value* index, Value* length) {
    if (unit.options.boundsChecks)
        check(ir.CreateICmpULT(index, ir.CreateZExt(length, index->getType())), SiteKind::Index);
}

void Emitter::checkOrFail(Value* ok, SiteKind kind, Value* word) {
    if (!isTrue(ok))
        CheckCall::create(ir, ok, ir.getInt32(unit.addSite({kind, {}})), ArrayRef(&word, word ? 1 : 0));
}

Operand Emitter::invoke(const clr::Method& target, ArrayRef<Operand> operands) {
    if (unit.isTooDeep())
        return refuse(Reason::TooDeep, target.handle, target.result);
    const Callee& called = unit.callee(target, isGuarded());
    // The base library marks what the JIT must replace by making it call itself.
    if (!called.finished)
        return refuse(&target == &method && target.owner->name.starts_with("System.Runtime.") ? Reason::InsideRuntime
                                                                                              : Reason::Recursion,
                      target.handle, target.result);
    if (called.isTrivial && target.result->kind != clr::TypeKind::Struct)
        return fromStorage(called.constant, *target.result);

    SmallVector<Value*> arguments;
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
    Value* record = isGuarded() ? recordOf(innermost()) : nullptr;
    if (record)
        arguments.push_back(record);
    if (called.mayThrow)
        ir.CreateStore(ir.getInt64(0), word(record, tokenWord));

    Value* returned = ir.CreateCall(called.function, arguments);
    callee_.size = SaturatingAdd(callee_.size, std::min<uint64_t>(called.size, UINT32_MAX));
    if (called.mayThrow) {
        BasicBlock *threw = newBlock(), *rest = newBlock();
        ir.CreateCondBr(ir.CreateIsNull(ir.CreateLoad(ir.getInt64Ty(), word(record, tokenWord))), rest, threw);
        ir.SetInsertPoint(threw);
        unwindTo(innermost());
        ir.SetInsertPoint(rest);
    }
    return fromStorage(result ? result : returned, *target.result);
}

void Emitter::raise(Site site, const clr::Type* type, ArrayRef<Value*> words) {
    uint32_t number = unit.addSite(std::move(site));
    if (!isGuarded()) {
        CheckCall::create(ir, ir.getFalse(), ir.getInt32(number), words);
        ir.CreateUnreachable();
        return;
    }
    Value* record = recordOf(innermost());
    ir.CreateStore(unit.exceptionToken(*type), word(record, tokenWord));
    ir.CreateStore(Marker{Marker::Site, static_cast<int32_t>(number)}.create(ir, ir.getInt32Ty()),
                   word(record, siteWord));
    for (auto [index, value] : enumerate(words))
        ir.CreateStore(value, word(record, firstValueWord + index));
    unwindTo(innermost());
}

void Emitter::rethrow(size_t clause) {
    forward(clause, innermost());
}

void Emitter::leave(uint32_t target) {
    for (std::optional<size_t> clause = innermost(); clause; clause = protecting(offset_, *clause + 1))
        if (clauses[*clause].kind == Kind::Finally && !clauses[*clause].protects(code[target].offset))
            runFinally(*clause);
    ir.CreateBr(flow.edgeTo(target, {}));
}

void Emitter::endFinally() {
    for (auto [clause, handler] : zip(clauses, handlers_))
        if (handler.exit && clause.handles(offset_))
            return void(ir.CreateBr(handler.exit->getParent()));
    throw InternalError("endfinally is outside a finally block");
}

void Emitter::abandon() {
    if (function.getReturnType()->isVoidTy())
        ir.CreateRetVoid();
    else
        ir.CreateRet(ir.CreateFreeze(PoisonValue::get(function.getReturnType())));
}

Value* Emitter::recordOf(std::optional<size_t> clause) {
    if (!clause)
        return callerRecord_;
    Value*& record = handlers_[*clause].record;
    return record ? record : record = temporary(recordBytes);
}

/// Goes to the handler of `clause`, or else to the caller, whose record has been filled in.
void Emitter::unwindTo(std::optional<size_t> clause) {
    if (!clause) {
        callee_.mayThrow = true;
        return abandon();
    }
    BasicBlock*& landing = handlers_[*clause].landing;
    bool isNew = !landing;
    if (isNew)
        landing = newBlock();
    ir.CreateBr(landing);
    if (isNew) {
        ir.SetInsertPoint(landing);
        buildLanding(*clause);
    }
}

/// Hands the exception that one clause holds to another, to the caller or to the host.
void Emitter::forward(size_t from, std::optional<size_t> to) {
    Value* record = recordOf(from);
    if (to || callerRecord_) {
        ir.CreateMemCpy(recordOf(to), Align(8), record, Align(8), recordBytes);
        return unwindTo(to);
    }
    SmallVector<Value*> words;
    for (unsigned i = 0; i < maxFaultWords; i++)
        words.push_back(ir.CreateLoad(ir.getInt64Ty(), word(record, firstValueWord + i)));
    CheckCall::create(ir, ir.getFalse(), ir.CreateLoad(ir.getInt32Ty(), word(record, siteWord)), words);
    ir.CreateUnreachable();
}

void Emitter::buildLanding(size_t index) {
    const clr::Clause& clause = clauses[index];
    if (clause.kind == Kind::Catch) {
        Operand caught = Operand::reference(ir.CreateLoad(ir.getInt64Ty(), word(recordOf(index), tokenWord)),
                                            &clr.type(clr::CoreType::Exception));
        caught.caughtBy = index;
        BasicBlock* missed = newBlock();
        ir.CreateCondBr(ir.CreateCall(unit.exceptionTest(clr.type(clause.caught)), caught.value),
                        flow.edgeTo(il::indexAt(code, clause.handlerBegin), {caught}), missed);
        ir.SetInsertPoint(missed);
    } else if (clause.kind == Kind::Filter) {
        DebugLoc thrower = ir.getCurrentDebugLocation();
        ir.SetCurrentDebugLocation(FrameTable::location(function, clause.handlerBegin - 1));
        refuse(Reason::ExceptionFilter, method.handle);
        ir.SetCurrentDebugLocation(thrower);
    } else {
        runFinally(index);
    }
    forward(index, protecting(clause.tryBegin, index + 1));
}

/// Branches to a finally block, and goes on where that comes back. All who run it share one copy.
void Emitter::runFinally(size_t clause) {
    Handler& handler = handlers_[clause];
    BasicBlock* after = newBlock();
    ConstantInt* way = ir.getInt32(0);
    if (handler.exit) {
        way = ir.getInt32(handler.exit->getNumCases() + 1);
        handler.exit->addCase(way, after);
    } else {
        handler.selector = temporary(4);
        IRBuilder<> exit(newBlock());
        handler.exit = exit.CreateSwitch(exit.CreateLoad(ir.getInt32Ty(), handler.selector), after);
    }
    ir.CreateStore(way, handler.selector);
    ir.CreateBr(flow.edgeTo(il::indexAt(code, clauses[clause].handlerBegin), {}));
    ir.SetInsertPoint(after);
}

} // namespace kiln::import
