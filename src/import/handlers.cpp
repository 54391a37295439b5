// The part of Emitter that takes a filled-in record to its handler.

#include "import/emitter.h"
#include "ir/intrinsics.h"
#include "support/error.h"

using namespace llvm;

namespace kiln::import {
namespace {

using enum il::Op;
using Kind = clr::Clause::Kind;

constexpr unsigned recordBytes = 8 * (3 + maxFaultWords);

bool runsOnTheWay(const clr::Clause& clause) {
    return clause.kind == Kind::Finally || clause.kind == Kind::Fault;
}

} // namespace

std::optional<size_t> Emitter::protecting(uint32_t offset, size_t first) const {
    for (size_t i = first; i < clauses.size(); i++)
        if (clauses[i].protects(offset) || clauses[i].filters(offset))
            return i;
    return std::nullopt;
}

std::optional<size_t> Emitter::filtering() const {
    std::optional<size_t> clause = innermost();
    return clause && clauses[*clause].filters(offset_) ? clause : std::nullopt;
}

std::optional<size_t> Emitter::catching() const {
    for (size_t i = 0; i < clauses.size(); i++)
        if (!runsOnTheWay(clauses[i]) && clauses[i].handles(offset_))
            return i;
    return std::nullopt;
}

Guard Emitter::guard() const {
    if (filtering())
        return Guard::Class;
    Guard needed = callerGuard_;
    for (std::optional<size_t> index = innermost(); index; index = protecting(offset_, *index + 1)) {
        const clr::Clause& clause = clauses[*index];
        bool usesObject = clause.kind == Kind::Filter ||
                          (clause.kind == Kind::Catch && code[il::indexAt(code, clause.handlerBegin)].op != Pop);
        needed = std::max(needed, usesObject ? Guard::Object : Guard::Class);
    }
    return needed;
}

void Emitter::rethrow(size_t clause) {
    if (!isGuarded())
        return passToCaller(recordOf(clause));
    ir.CreateMemCpy(currentRecord(), Align(8), recordOf(clause), Align(8), recordBytes);
    unwind();
}

void Emitter::leave(uint32_t target) {
    for (std::optional<size_t> clause = innermost(); clause; clause = protecting(offset_, *clause + 1))
        if (clauses[*clause].kind == Kind::Finally && !clauses[*clause].protects(code[target].offset))
            runSubroutine(*clause);
    ir.CreateBr(flow.edgeTo(target, {}));
}

void Emitter::endFinally() {
    for (auto [clause, handler] : zip(clauses, handlers_))
        if (runsOnTheWay(clause) && clause.handles(offset_))
            return void(ir.CreateBr(handler.subroutine.exit->getParent()));
    throw InternalError("endfinally is outside a finally block");
}

void Emitter::endFilter(Value* accepts) {
    Handler& handler = handlers_[filtering().value()];
    ir.CreateStore(ir.CreateZExt(accepts, ir.getInt8Ty()), handler.verdict);
    ir.CreateBr(handler.subroutine.exit->getParent());
}

Value* Emitter::recordOf(std::optional<size_t> clause) {
    if (!clause)
        return callerRecord_;
    Value*& record = handlers_[*clause].record;
    return record ? record : record = temporary(recordBytes);
}

Value* Emitter::currentRecord() {
    std::optional<size_t> filter = filtering();
    return filter ? handlers_[*filter].ignored : recordOf(innermost());
}

/// Leaves the current instruction, whose record has been filled in.
void Emitter::unwind() {
    if (filtering())
        return endFilter(ir.getFalse());
    std::optional<size_t> clause = innermost();
    if (!clause)
        return passToCaller(callerRecord_);

    BasicBlock*& landing = handlers_[*clause].landing;
    bool isNew = !landing;
    if (isNew)
        landing = newBlock();
    ir.CreateBr(landing);
    if (isNew) {
        ir.SetInsertPoint(landing);
        search(*clause);
    }
}

/// As in .NET, the handler is chosen first, and only then do the finally blocks on the way to it run.
void Emitter::search(size_t first) {
    Value* record = recordOf(first);
    SmallVector<size_t> onTheWay;
    for (std::optional<size_t> index = first; index; index = protecting(clauses[first].tryBegin, *index + 1)) {
        const clr::Clause& clause = clauses[*index];
        if (runsOnTheWay(clause)) {
            onTheWay.push_back(*index);
            continue;
        }
        if (*index != first)
            ir.CreateMemCpy(recordOf(index), Align(8), record, Align(8), recordBytes);
        Value* accepts = clause.kind == Kind::Filter
                             ? runFilter(*index)
                             : ir.CreateCall(unit.classes.castTest(clr.type(clause.caught)),
                                             ir.CreateLoad(ir.getInt32Ty(), word(record, classWord)));
        BasicBlock *chosen = newBlock(), *declined = newBlock();
        ir.CreateCondBr(accepts, chosen, declined);

        ir.SetInsertPoint(chosen);
        for (size_t finally : onTheWay)
            runSubroutine(finally);
        // Those finally blocks are inside the chosen clause's try block, so their calls have used its record.
        if (!onTheWay.empty())
            ir.CreateMemCpy(recordOf(index), Align(8), record, Align(8), recordBytes);
        BasicBlock*& entry = handlers_[*index].entry;
        bool isNew = !entry;
        ir.CreateBr(isNew ? entry = newBlock() : entry);
        if (isNew) {
            ir.SetInsertPoint(entry);
            enterWithException(*index, clause.handlerBegin);
        }
        ir.SetInsertPoint(declined);
    }
    for (size_t finally : onTheWay)
        runSubroutine(finally);
    callee_.mayRunFinally |= !onTheWay.empty();
    passToCaller(record);
}

/// Hands an exception to the caller's handlers, or to the host where there are none.
void Emitter::passToCaller(Value* record) {
    if (callerRecord_) {
        if (record != callerRecord_)
            ir.CreateMemCpy(callerRecord_, Align(8), record, Align(8), recordBytes);
        callee_.mayThrow = true;
        return abandon();
    }
    Value* object = ir.CreateLoad(ir.getInt64Ty(), word(record, objectWord));
    checkOrFail(ir.CreateNot(ir.CreateAnd(ir.CreateCall(unit.exceptionsChangeTest()), ir.CreateIsNotNull(object))),
                SiteKind::ThrowObject, object);
    SmallVector<Value*> words;
    for (unsigned i = 1; i <= maxFaultWords; i++)
        words.push_back(ir.CreateLoad(ir.getInt64Ty(), word(record, siteWord + i)));
    CheckCall::create(ir, ir.getFalse(), ir.CreateLoad(ir.getInt32Ty(), word(record, siteWord)), words);
    ir.CreateUnreachable();
}

void Emitter::enterWithException(size_t clause, uint32_t offset) {
    Operand caught = Operand::reference(ir.CreateLoad(ir.getInt64Ty(), word(recordOf(clause), objectWord)),
                                        &clr.type(clr::CoreType::Exception));
    caught.caughtBy = clause;
    ir.CreateBr(flow.edgeTo(il::indexAt(code, offset), {caught}));
}

Value* Emitter::runFilter(size_t clause) {
    Handler& handler = handlers_[clause];
    if (!handler.verdict) {
        handler.verdict = temporary(1);
        handler.ignored = temporary(recordBytes);
    }
    runSubroutine(clause);
    return ir.CreateIsNotNull(ir.CreateLoad(ir.getInt8Ty(), handler.verdict));
}

/// Branches to a clause's finally block or filter, and goes on where that comes back.
void Emitter::runSubroutine(size_t clause) {
    Subroutine& subroutine = handlers_[clause].subroutine;
    BasicBlock* after = newBlock();
    ConstantInt* way = ir.getInt32(subroutine.exit ? subroutine.exit->getNumCases() + 1 : 0);
    if (subroutine.exit) {
        subroutine.exit->addCase(way, after);
    } else {
        IRBuilderBase::InsertPointGuard restore(ir);
        subroutine.selector = temporary(4);
        ir.SetInsertPoint(newBlock());
        subroutine.exit = ir.CreateSwitch(ir.CreateLoad(ir.getInt32Ty(), subroutine.selector), after);
        ir.SetInsertPoint(subroutine.entry = newBlock());
        if (clauses[clause].kind == Kind::Filter)
            enterWithException(clause, clauses[clause].filterBegin);
        else
            ir.CreateBr(flow.edgeTo(il::indexAt(code, clauses[clause].handlerBegin), {}));
    }
    ir.CreateStore(way, subroutine.selector);
    ir.CreateBr(subroutine.entry);
    ir.SetInsertPoint(after);
}

/// Whether a filter around this instruction could tell that a callee's finally block has run before it.
bool Emitter::filterObserves() const {
    auto observes = [&](const il::Instruction& instruction) {
        il::Op op = instruction.op;
        if (instruction.isCall()) {
            const clr::Method& target = unit.methodAt(method, instruction);
            return !target.owner->has(clr::Type::Exception) &&
                   !(target.owner->has(clr::Type::Library) && target.owner->isValueType());
        }
        if (op == Ldfld) {
            const clr::Type* owner = unit.fieldAt(method, instruction).owner;
            return !owner->has(clr::Type::Exception) && owner != method.owner;
        }
        if (instruction.usesVariable())
            return any_of(code, [&](const il::Instruction& other) {
                return other.addressesVariable() && other.variable(method) == instruction.variable(method) &&
                       other.offset < instruction.offset;
            });
        return il::within(op, LdindI1, StindR8) || il::within(op, Ldflda, Stobj) || il::within(op, Ldelema, Stelem) ||
               op == Ldobj;
    };
    for (std::optional<size_t> index = innermost(); index; index = protecting(offset_, *index + 1))
        for (const il::Instruction& instruction : code)
            if (clauses[*index].filters(instruction.offset) && clauses[*index].protects(offset_) &&
                observes(instruction))
                return true;
    return false;
}

} // namespace kiln::import
