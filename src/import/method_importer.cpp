#include "import/method_importer.h"

#include "import/arithmetic.h"
#include "import/calls.h"
#include "import/casts.h"
#include "import/host_throw.h"
#include "import/il_checks.h"
#include "import/objects.h"
#include "ir/markers.h"
#include "support/error.h"

using namespace llvm;

namespace kiln::import {

using enum il::Op;
using il::within;

MethodImporter::MethodImporter(Unit& unit, const clr::Method& method, Callee& callee, Guard guard)
    : emit_(unit, method, callee, guard), method_(method) {}

bool MethodImporter::run() {
    requireValidBody(emit_);
    declareVariables();
    emit_.ir.CreateBr(emit_.flow.edgeTo(0, {}));
    while (std::optional<uint32_t> first = emit_.flow.next(stack_))
        readBlock(*first);
    return !emit_.flow.hasWidened();
}

void MethodImporter::declareVariables() {
    const clr::MethodBody& body = emit_.clr.body(method_);
    std::vector<bool> changes(method_.operandCount() + body.locals.size());
    for (const il::Instruction& instruction : emit_.code)
        if (instruction.storesVariable() || instruction.addressesVariable())
            changes.at(instruction.variable(method_)) = true;

    Argument* argument = emit_.function.arg_begin() + (method_.result->kind == clr::TypeKind::Struct);
    auto addArgument = [&](const clr::Type& type) {
        Variable variable{&type, nullptr, emit_.fromStorage(argument++, type), {}};
        if (type.kind == clr::TypeKind::Struct) {
            variable.address = variable.value.value;
        } else if (changes[variables_.size()]) {
            variable.address = emit_.temporary(type.size);
            emit_.store(variable.address, variable.value, type);
        }
        variables_.push_back(variable);
    };
    if (method_.hasThis() && method_.owner->isValueType() && changes[0])
        addArgument(emit_.clr.type(clr::CoreType::Pointer));
    else if (method_.hasThis() && method_.owner->isValueType())
        variables_.push_back({nullptr, nullptr, Operand::pointer(argument++, method_.owner), {}});
    else if (method_.hasThis())
        addArgument(*method_.owner);
    for (const clr::Type* parameter : method_.parameters)
        addArgument(*parameter);

    for (const clr::Type* local : body.locals) {
        variables_.push_back({local, emit_.temporary(local->size), {}, {}});
        // Even where the IL allows garbage: to LLVM that would be a value that can differ at each use.
        if (body.zeroesLocals || !emit_.clr.layout(*local).isBlock)
            emit_.zero(variables_.back().address, *local);
    }
}

void MethodImporter::readBlock(uint32_t first) {
    IRBuilder<>& ir = emit_.ir;
    blockStart_ = first;
    emit_.pendingThrow.reset();
    bool isPrefixed = false;
    for (index_ = first; !ir.GetInsertBlock()->getTerminator(); index_++) {
        // What follows a refusal in the user's code may hold more of them. In a library it is only noise.
        if (emit_.hasRefusedIn(ir.GetInsertBlock()) && method_.owner->has(clr::Type::Library))
            return emit_.abandon();
        if (index_ != first && emit_.flow.startsBlock(index_))
            return void(ir.CreateBr(emit_.flow.edgeTo(index_, stack_)));

        const il::Instruction& instruction = emit_.code.at(index_);
        emit_.moveTo(instruction);
        requireValid(emit_, index_, stack_, variables_);
        if (!isPrefixed && !emit_.pendingThrow && throwOnHost(emit_, index_, stack_, variables_))
            return;
        isPrefixed =
            within(instruction.op, Unaligned, Tail) || instruction.op == Constrained || instruction.op == Readonly;
        if (instruction.op == Constrained) {
            constrained_ = &emit_.unit.typeAt(method_, instruction);
        } else if (isPrefixed) {
            isVolatile_ |= instruction.op == Volatile;
            isReadOnly_ |= instruction.op == Readonly;
            isUnaligned_ |= instruction.op == Unaligned;
        } else {
            // No device has atomic accesses that are not aligned, and ECMA-335 asks only for their order.
            const bool isFenced = isUnaligned_ && std::exchange(isVolatile_, false);
            if (isFenced)
                ir.CreateFence(AtomicOrdering::SequentiallyConsistent);
            read(instruction);
            if (isFenced)
                ir.CreateFence(AtomicOrdering::SequentiallyConsistent);
            constrained_ = nullptr;
            isVolatile_ = isReadOnly_ = isUnaligned_ = false;
            if (!instruction.fallsThrough() || !instruction.targets.empty())
                return;
        }
    }
}

void MethodImporter::read(const il::Instruction& instruction) {
    if (instruction.isCall() || instruction.op == Jmp)
        return readCall(instruction);
    if (readVariable(instruction) || readConstant(instruction) || readMemory(instruction) || readObject(instruction) ||
        readControl(instruction) || readArithmetic(instruction))
        return;
    emit_.refuse(instruction.op == Calli ? Reason::FunctionPointer : Reason::RareInstruction, method_.handle);
    emit_.abandon();
}

void MethodImporter::readCall(const il::Instruction& instruction) {
    const clr::Method& target = emit_.unit.methodAt(method_, instruction);
    if (instruction.op == Newobj)
        return push(construct(emit_, target, pop(target.parameters.size())));
    if (instruction.op == Jmp) {
        for (const Variable& argument : ArrayRef(variables_).take_front(method_.operandCount()))
            push(loadVariable(argument));
        return emit_.returnValue(call(emit_, target, pop(target.operandCount()), false), emit_.function.arg_begin());
    }
    const Stack operands = pop(target.operandCount());
    // Unlike ldelema, this tests the type before the indices.
    if (target.owner->kind == clr::TypeKind::Array && target.name == "Address" && !isReadOnly_) {
        emit_.checkNotNull(operands[0].value);
        checkArrayType(emit_, operands[0], *target.owner);
    }
    push(call(emit_, target, operands, instruction.op == Callvirt, constrained_));
}

bool MethodImporter::readConstant(const il::Instruction& instruction) {
    IRBuilder<>& ir = emit_.ir;
    auto bits = static_cast<uint32_t>(instruction.operand);
    switch (instruction.op) {
    case Ldnull: push(Operand::reference(ir.getInt64(0), nullptr)); break;
    case LdcI4: push(Operand::number(ir.getInt32(bits))); break;
    case LdcI8: push(Operand::number(ir.getInt64(instruction.operand))); break;
    case LdcR4: push(Operand::number(ir.CreateBitCast(ir.getInt32(bits), ir.getFloatTy()))); break;
    case LdcR8: push(Operand::number(ir.CreateBitCast(ir.getInt64(instruction.operand), ir.getDoubleTy()))); break;
    case Sizeof: push(Operand::number(ir.getInt32(emit_.unit.typeAt(method_, instruction).size))); break;
    case Ldstr:
        push(emit_.literal(emit_.clr.resolve(method_, instruction.operand), &emit_.clr.type(clr::CoreType::String)));
        break;
    case Ldtoken: push(emit_.literal(emit_.clr.resolve(method_, instruction.operand), nullptr)); break;
    default: return false;
    }
    return true;
}

bool MethodImporter::readArithmetic(const il::Instruction& instruction) {
    il::Op op = instruction.op;
    if (within(op, Add, ShrUn) || within(op, AddOvf, SubOvfUn)) {
        Stack operands = pop(2);
        push(binary(emit_, op, operands[0], operands[1]));
    } else if (within(op, Ceq, CltUn)) {
        Stack operands = pop(2);
        push(emit_.boolean(compare(emit_, op, operands[0], operands[1])));
    } else if (op == Neg || op == Not || op == Ckfinite) {
        push(unary(emit_, op, pop()));
    } else if (il::namedKind(op)) {
        push(convert(emit_, op, pop(), emit_.code.at(index_ + 1).op));
    } else {
        return false;
    }
    return true;
}

bool MethodImporter::readVariable(const il::Instruction& instruction) {
    if (!instruction.usesVariable())
        return false;
    size_t number = instruction.variable(method_);
    Variable& variable = variables_.at(number);
    if (instruction.storesVariable()) {
        Operand value = pop();
        bool startsHandler =
            value.caughtBy && emit_.clauses[*value.caughtBy].handlerBegin == emit_.code[blockStart_].offset;
        variable.caughtBy = startsHandler ? value.caughtBy : std::nullopt;
        emit_.store(variable.address, value, *variable.type);
    } else if (instruction.addressesVariable()) {
        push({Operand::Pointer, variable.address, variable.type, number});
    } else {
        push(loadVariable(variable));
        stack_.back().caughtBy = variable.caughtBy;
    }
    return true;
}

Operand MethodImporter::loadVariable(const Variable& variable) {
    return variable.address ? emit_.load(variable.address, *variable.type) : variable.value;
}

bool MethodImporter::readMemory(const il::Instruction& instruction) {
    IRBuilder<>& ir = emit_.ir;
    il::Op op = instruction.op;
    auto type = [&]() -> const clr::Type& { return emit_.unit.typeAt(method_, instruction); };
    auto count = [&](const Operand& operand) { return ir.CreateZExt(operand.value, ir.getInt64Ty()); };
    if (within(op, LdindI1, LdindRef) || op == Ldobj) {
        Operand address = pop();
        bool isTyped = op == LdindRef && address.type && isReference(address.type->kind);
        push(emit_.load(emit_.asPointer(address), isTyped ? *address.type : type(), isVolatile_));
    } else if (within(op, StindRef, StindR8) || op == StindI || op == Stobj) {
        Stack operands = pop(2);
        emit_.store(emit_.asPointer(operands[0]), operands[1], type(), isVolatile_);
    } else if (op == Initobj) {
        emit_.zero(emit_.asPointer(pop()), type());
    } else if (op == Cpobj) {
        Stack operands = pop(2);
        emit_.store(emit_.asPointer(operands[0]), emit_.load(emit_.asPointer(operands[1]), type()), type());
    } else if (op == Cpblk) {
        Stack operands = pop(3);
        ir.CreateMemMove(emit_.asPointer(operands[0]), Align(1), emit_.asPointer(operands[1]), Align(1),
                         count(operands[2]));
    } else if (op == Initblk) {
        Stack operands = pop(3);
        ir.CreateMemSet(emit_.asPointer(operands[0]), ir.CreateTrunc(operands[1].value, ir.getInt8Ty()),
                        count(operands[2]), Align(1));
    } else if (op == Localloc) {
        allocateOnStack(count(pop()));
    } else {
        return false;
    }
    return true;
}

void MethodImporter::allocateOnStack(Value* bytes) {
    IRBuilder<>& ir = emit_.ir;
    Value *start = ir.getInt64(0), *end = bytes;
    // In a loop each allocation lasts until the method returns, so they are carved from one block.
    if (emit_.flow.mayRepeat(index_)) {
        Value* used = emit_.temporary(8);
        IRBuilder<>(emit_.function.getEntryBlock().getTerminator()).CreateStore(ir.getInt64(0), used);
        start = ir.CreateAnd(ir.CreateAdd(ir.CreateLoad(ir.getInt64Ty(), used), ir.getInt64(7)), ~uint64_t{7});
        end = ir.CreateBinaryIntrinsic(Intrinsic::uadd_sat, start, bytes);
        ir.CreateStore(end, used);
    }
    uint32_t limit = emit_.unit.options.stackLimit;
    emit_.checkOrFail(ir.CreateICmpULE(end, ir.getInt64(limit)), SiteKind::StackLimit, end);
    Value* address = end == bytes ? Marker{Marker::StackAlloc}.create(ir, ir.getPtrTy(), bytes)
                                  : ir.CreateInBoundsPtrAdd(emit_.temporary(limit), start);
    if (emit_.clr.body(method_).zeroesLocals)
        ir.CreateMemSet(address, ir.getInt8(0), bytes, Align(1));
    push(Operand::pointer(address));
}

void MethodImporter::readField(const il::Instruction& instruction) {
    il::Op op = instruction.op;
    const clr::Field& field = emit_.unit.fieldAt(method_, instruction);
    // Knowing the object tells its class, which makes calls on it direct.
    if (op == Ldsfld && field.has(clr::Field::ReadOnly) && isReference(field.type->kind) &&
        !field.has(clr::Field::ThreadStatic)) {
        emit_.clr.initialize(*field.owner);
        if (std::optional<Operand> object = emit_.fixedObject(field.handle)) {
            if (field.owner->is("System.Array+EmptyArray`1"))
                cast<CallInst>(object->value)->getCalledFunction()->addFnAttr(emptyArrayAttribute);
            return push(*object);
        }
    }
    bool stores = op == Stfld || op == Stsfld;
    if ((op == Stfld || op == Ldflda) && field.owner->has(clr::Type::Exception) && method_.name != ".ctor")
        emit_.unit.noteExceptionChange();
    Operand value = stores ? pop() : Operand{};
    Value* address = op <= Stfld ? fieldAddress(emit_, pop(), field) : staticAddress(emit_, field);
    if (stores)
        emit_.store(address, value, *field.type, isVolatile_);
    else
        push(op == Ldflda || op == Ldsflda ? Operand::pointer(address, field.type)
                                           : emit_.load(address, *field.type, isVolatile_));
}

void MethodImporter::readElement(const il::Instruction& instruction) {
    il::Op op = instruction.op;
    bool stores = within(op, StelemI, StelemRef) || op == Stelem;
    Stack operands = pop(2 + stores);
    const clr::Type* array = operands[0].type;
    const clr::Type& element =
        op == LdelemRef && array && array->element ? *array->element : emit_.unit.typeAt(method_, instruction);
    Value* address = elementAddress(emit_, operands[0], operands[1], element);
    if (stores) {
        storeElement(emit_, operands[0], address, operands[2], element);
    } else if (op == Ldelema) {
        if (!isReadOnly_ && isReference(element.kind))
            checkArrayType(emit_, operands[0], *emit_.clr.relative(clr::Relative::ArrayOf, element));
        push(Operand::pointer(address, &element));
    } else {
        push(emit_.load(address, element));
    }
}

bool MethodImporter::readObject(const il::Instruction& instruction) {
    il::Op op = instruction.op;
    auto type = [&]() -> const clr::Type& { return emit_.unit.typeAt(method_, instruction); };
    if (within(op, Ldfld, Stsfld)) {
        readField(instruction);
    } else if (within(op, Ldelema, Stelem)) {
        readElement(instruction);
    } else if (op == Ldlen) {
        Value* array = emit_.asReference(pop());
        emit_.checkNotNull(array);
        push(Operand::number(emit_.ir.CreateZExt(measureOf(emit_, array, measure::count), emit_.ir.getInt64Ty())));
    } else if (op == Box) {
        push(box(emit_, pop(), type()));
    } else if (op == Isinst || op == Castclass) {
        push(castObject(emit_, pop(), type(), op == Castclass));
    } else if (op == Unbox) {
        push(Operand::pointer(unbox(emit_, pop(), type()), &type()));
    } else if (op == UnboxAny) {
        push(type().isValueType() ? emit_.load(unbox(emit_, pop(), type()), type())
                                  : castObject(emit_, pop(), type(), true));
    } else if (op == Newarr) {
        push(newArray(emit_, *emit_.clr.relative(clr::Relative::ArrayOf, type()), pop()));
    } else if (op == Ldftn || op == Ldvirtftn) {
        if (op == Ldvirtftn)
            emit_.checkNotNull(emit_.asReference(pop()));
        const clr::Method& named = emit_.unit.methodAt(method_, instruction);
        const clr::Method& target = constrained_ ? emit_.clr.dispatch(*constrained_, named) : named;
        push(emit_.refuseIfUsed(Reason::FunctionPointer, target.handle, emit_.clr.type(clr::CoreType::Int64)));
        stack_.back().method = &target;
        stack_.back().isVirtual = op == Ldvirtftn;
    } else {
        return false;
    }
    return true;
}

bool MethodImporter::readControl(const il::Instruction& instruction) {
    IRBuilder<>& ir = emit_.ir;
    const std::vector<uint32_t>& targets = instruction.targets;
    if (within(instruction.op, Beq, BltUn)) {
        Stack operands = pop(2);
        branch(compare(emit_, instruction.op, operands[0], operands[1]), targets[0]);
        return true;
    }
    switch (instruction.op) {
    case Nop:
    case Break: break;
    case Pop: pop(); break;
    case Dup:
        // Both copies of a box must be one object.
        push(stack_.at(stack_.size() - 1).kind == Operand::Boxed ? allocate(emit_, pop()) : pop());
        stack_.back().isDuplicate = true;
        push(Operand(stack_.back()));
        break;
    case Br: branch(ir.getTrue(), targets[0]); break;
    case Brtrue: branch(isNonZero(emit_, pop()), targets[0]); break;
    case Brfalse: branch(ir.CreateNot(isNonZero(emit_, pop())), targets[0]); break;
    case Switch: {
        Value* selector = pop().value;
        SwitchInst* cases = ir.CreateSwitch(selector, emit_.flow.edgeTo(index_ + 1, stack_));
        for (auto [value, target] : enumerate(targets))
            cases->addCase(ir.getIntN(selector->getType()->getIntegerBitWidth(), value),
                           emit_.flow.edgeTo(target, stack_));
        break;
    }
    case Ret:
        emit_.returnValue(method_.result->kind == clr::TypeKind::Void ? Operand{} : pop(), emit_.function.arg_begin());
        break;
    case Leave: emit_.leave(targets[0]); break;
    case Endfinally: emit_.endFinally(); break;
    case Rethrow: emit_.rethrow(emit_.catching().value()); break;
    case Endfilter: emit_.endFilter(isNonZero(emit_, pop())); break;
    case Throw:
        if (std::optional<Origin> origin = std::exchange(emit_.pendingThrow, std::nullopt)) {
            Operand exception = pop();
            emit_.raise(*origin, exception.type, exception.value);
        } else {
            emit_.throwObject(pop());
        }
        break;
    default: return false;
    }
    return true;
}

void MethodImporter::branch(Value* condition, uint32_t target) {
    Flow& flow = emit_.flow;
    if (auto* known = dyn_cast<ConstantInt>(condition))
        return void(emit_.ir.CreateBr(flow.edgeTo(known->isOne() ? target : index_ + 1, stack_)));
    BasicBlock* taken = flow.edgeTo(target, stack_);
    emit_.ir.CreateCondBr(condition, taken, flow.edgeTo(index_ + 1, stack_));
}

void MethodImporter::push(const Operand& operand) {
    if (operand.value)
        stack_.push_back(operand);
}

Operand MethodImporter::pop() {
    return pop(1)[0];
}

Stack MethodImporter::pop(size_t count) {
    if (count > stack_.size())
        throw InternalError("the IL pops an empty stack");
    Stack top(stack_.end() - static_cast<ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return top;
}

} // namespace kiln::import
