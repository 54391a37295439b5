#include "import/host_throw.h"

#include "import/casts.h"
#include "ir/intrinsics.h"
#include "support/bytes.h"

using namespace llvm;

namespace kiln::import {
namespace {

/// The host knows a failed item's indices, but its group is gone.
bool needsGroup(const clr::Method& method) {
    const bool isOfGroup = method.owner->name.starts_with("Kiln.Group") || method.owner->is("Kiln.Subgroup");
    return method.owner->is("Kiln.SharedArray`1") || (isOfGroup && !method.name.starts_with("get_"));
}

using enum il::Op;

bool isTextBuilder(const clr::Type* type) {
    return type && type->is("System.Runtime.CompilerServices.DefaultInterpolatedStringHandler");
}

bool needsHeap(Emitter& emit, uint32_t index, const std::vector<Variable>& variables) {
    const il::Instruction& instruction = emit.code[index];
    switch (instruction.op) {
    case Ldstr:
    case Box:
    case Newarr:
    case Ldftn: return true;
    case Constrained:
    case Tail: return needsHeap(emit, index + 1, variables);
    case Ldloca: return isTextBuilder(variables.at(instruction.variable(emit.method)).type);
    case Newobj: {
        const clr::Type* made = emit.unit.methodAt(emit.method, instruction).owner;
        return !made->isValueType() || isTextBuilder(made);
    }
    case Call:
    case Callvirt: {
        const clr::Type& result = *emit.unit.methodAt(emit.method, instruction).result;
        return result.is("System.String") || result.has(clr::Type::Exception);
    }
    default: return false;
    }
}

/// Whether the kernel can run an instruction that needs the heap, and so put the handover off.
bool canStay(Emitter& emit, const il::Instruction& instruction) {
    if (instruction.op == Call)
        return emit.unit.methodAt(emit.method, instruction).result->has(clr::Type::Exception);
    if (instruction.op != Newobj)
        return instruction.op == Ldstr || instruction.op == Box || instruction.op == Newarr || instruction.op == Ldftn;
    const clr::Type* made = emit.unit.methodAt(emit.method, instruction).owner;
    return !made->has(clr::Type::Exception) && !isTextBuilder(made);
}

/// Whether the instruction before `index` ends a `new` expression, which may have an initializer.
bool followsNew(Emitter& emit, uint32_t index) {
    const il::Instruction& before = emit.code[index - 1];
    if (before.op == Nop)
        return followsNew(emit, index - 1);
    return before.op == Newobj || before.op == Stfld ||
           (before.op == Callvirt && emit.unit.methodAt(emit.method, before).name.starts_with("set_"));
}

/// Whether the path is one run of instructions that ends in `throw new`, which the kernel can follow as well.
bool isOneStatement(Emitter& emit, const ThrowPath& path) {
    uint32_t first = *path.instructions.begin(), last = *path.instructions.rbegin();
    return emit.code[last].op == Throw && last > first && followsNew(emit, last) &&
           none_of(path.instructions, [&](uint32_t index) { return index != first && emit.flow.startsBlock(index); });
}

/// Emits the kernel's side, which packs values into words, together with the host's side, which unpacks them.
class Handover {
public:
    Handover(Emitter& emit, const ThrowPath& path, const std::vector<Variable>& variables)
        : emit_(emit), path_(path), variables_(variables) {}

    void passVariables(uint32_t first, ArrayRef<Operand> operands) {
        std::set<size_t> used, addressed;
        for (const Operand& operand : operands)
            if (operand.variable)
                addressed.insert(*operand.variable);
        for (uint32_t index : path_.instructions)
            if (emit_.code[index].usesVariable())
                used.insert(emit_.code[index].variable(emit_.method));
        used.insert(addressed.begin(), addressed.end());

        for (size_t number : used) {
            const Variable& variable = variables_[number];
            int64_t local = locals_[number] =
                variable.type ? declare(*variable.type) : passValue(variable.value.value, *emit_.method.owner);
            if (!variable.type || isTextBuilder(variable.type) ||
                !(addressed.contains(number) || isLive(first, number)))
                continue;
            passOperand(variable.address ? emit_.load(variable.address, *variable.type) : variable.value);
            add(Stloc, local);
        }
    }

    /// Leaves a copy of the operand on the host's stack.
    void passOperand(const Operand& operand) {
        if (operand.variable)
            return add(Ldloca, locals_.at(*operand.variable));
        if (operand.kind == Operand::Pointer && operand.type)
            return add(Ldloca, passValue(operand.value, *operand.type));
        if (operand.kind == Operand::Boxed)
            return passOperand(allocate(emit_, operand));
        if (operand.kind == Operand::Pointer)
            return fail(Reason::ThrowReadsKernelMemory, emit_.clr.type(clr::CoreType::Pointer).handle);
        const clr::Type& type = typeOf(operand);
        Value* copy = emit_.temporary(type.size);
        emit_.store(copy, operand, type);
        add(Ldloc, passValue(copy, type));
    }

    void addPath() {
        std::map<uint32_t, size_t> stepOf;
        std::vector<size_t> branches;
        auto addBranch = [&](il::Op op, uint32_t target) {
            branches.push_back(steps_.size());
            add(op, target);
        };
        for (uint32_t index : path_.instructions) {
            const il::Instruction& instruction = emit_.code[index];
            stepOf[index] = steps_.size();
            if (instruction.op == Switch) {
                int64_t selector = declare(emit_.clr.type(clr::CoreType::Int32));
                add(Stloc, selector);
                for (auto [value, target] : enumerate(instruction.targets)) {
                    add(Ldloc, selector);
                    add(LdcI4, static_cast<int64_t>(value));
                    addBranch(Beq, target);
                }
            } else if (!instruction.targets.empty()) {
                addBranch(instruction.op, instruction.targets[0]);
            } else {
                addPlain(instruction);
            }
            if (path_.finalCalls.contains(index)) {
                add(Ldnull);
                add(Throw);
            }
        }
        for (size_t branch : branches)
            steps_[branch].operand = static_cast<int64_t>(stepOf.at(steps_[branch].operand));
    }

    /// Nothing, if the kernel has been refused.
    std::optional<Origin> finish() {
        if (words_.size() > maxFaultWords)
            fail(Reason::ThrowWithManyValues, emit_.method.handle);
        if (refusal_) {
            emit_.refuse(refusal_->reason, refusal_->subject);
            return std::nullopt;
        }
        ByteWriter program;
        program.write(emit_.method.handle);
        program.writeList(types_);
        program.writeList(steps_);
        return Origin{emit_.unit.addSite({SiteKind::HostThrow, program.bytes(), usesObjects_}), words_};
    }

    void fail(Reason reason, clr::Handle subject) {
        if (!refusal_)
            refusal_ = {reason, subject};
    }

private:
    struct Step {
        int64_t code, operand;
    };

    void add(il::Op op, int64_t operand = 0) { steps_.push_back({static_cast<int64_t>(op), operand}); }

    void addPlain(const il::Instruction& instruction) {
        if (instruction.usesVariable()) {
            size_t number = instruction.variable(emit_.method);
            bool addresses = instruction.addressesVariable() || !variables_[number].type;
            return add(instruction.storesVariable() ? Stloc : addresses ? Ldloca : Ldloc, locals_.at(number));
        }
        if (instruction.isCall()) {
            const clr::Method& target = emit_.unit.methodAt(emit_.method, instruction);
            if ((target.owner->has(clr::Type::DeviceMemory) && target.name == "get_Item") || needsGroup(target))
                fail(Reason::ThrowReadsKernelMemory, target.owner->handle);
        }
        add(instruction.op == Tail ? Nop : instruction.op, instruction.operand);
    }

    int64_t declare(const clr::Type& type) {
        types_.push_back(type.handle);
        return static_cast<int64_t>(types_.size() - 1);
    }

    /// A temporary that only the path mentions has no value yet, even if the path takes its address first.
    bool isLive(uint32_t first, size_t number) {
        bool isSet = number < emit_.method.operandCount();
        for (auto [index, instruction] : enumerate(emit_.code))
            isSet |= instruction.usesVariable() && instruction.variable(emit_.method) == number &&
                     !path_.instructions.contains(index);
        return isSet && isRead(emit_, first, number, &path_);
    }

    const clr::Type& typeOf(const Operand& operand) {
        if (operand.type && operand.kind != Operand::Reference)
            return *operand.type;
        Type* type = operand.value->getType();
        return emit_.clr.type(operand.kind == Operand::Reference ? clr::CoreType::Object
                              : type->isFloatTy()                ? clr::CoreType::Single
                              : type->isDoubleTy()               ? clr::CoreType::Double
                              : type->isIntegerTy(32)            ? clr::CoreType::Int32
                                                                 : clr::CoreType::Int64);
    }

    /// Copies a value from the kernel's memory into a new local of the host.
    int64_t passValue(Value* address, const clr::Type& type) {
        const clr::Layout& layout = emit_.clr.layout(type);
        if (layout.hasAddresses)
            fail(Reason::ThrowReadsKernelMemory, type.handle);
        if (layout.isBlock)
            fail(Reason::ThrowWithManyValues, emit_.method.handle);

        int64_t local = declare(type);
        IRBuilder<>& ir = emit_.ir;
        for (clr::Leaf leaf : layout.leaves) {
            add(Ldloca, local);
            add(LdcI4, leaf.offset);
            add(Add);
            if (isReference(leaf.kind))
                add(Ldarg, 1);
            add(Ldarg, 0);
            add(LdcI4, static_cast<int64_t>(8 * words_.size()));
            add(Add);
            if (isReference(leaf.kind)) {
                usesObjects_ = true;
                add(LdindI4);
                // A call without a token asks the second argument for the object.
                add(Callvirt);
                add(StindRef);
            } else {
                add(LdcI4, sizeOf(leaf.kind));
                add(Cpblk);
            }
            Value* value =
                ir.CreateAlignedLoad(emit_.storageType(leaf.kind), emit_.offsetBy(address, leaf.offset), Align(1));
            words_.push_back(
                ir.CreateZExt(ir.CreateBitOrPointerCast(value, ir.getIntNTy(8 * sizeOf(leaf.kind))), ir.getInt64Ty()));
        }
        return local;
    }

    Emitter& emit_;
    const ThrowPath& path_;
    const std::vector<Variable>& variables_;
    /// The host's local for each of the method's variables.
    std::map<size_t, int64_t> locals_;
    std::vector<clr::Handle> types_;
    std::vector<Step> steps_;
    SmallVector<Value*> words_;
    std::optional<Refusal> refusal_;
    bool usesObjects_ = false;
};

} // namespace

bool throwOnHost(Emitter& emit, uint32_t index, const Stack& stack, const std::vector<Variable>& variables) {
    if (!needsHeap(emit, index, variables))
        return false;
    std::optional<ThrowPath> path = findThrowPath(emit, index);
    if (!path)
        return false;

    // If the kernel catches the exception, the host's part never runs. A handler may read the fields of the user's
    // type.
    bool stays = canStay(emit, emit.code[index]);
    bool hasEffects = ((stays && emit.code[index].op != Call) || emit.isGuarded()) && !hasOnlyException(emit, *path);
    const clr::Type* thrown = emit.isGuarded() ? thrownType(emit, *path) : nullptr;
    bool needsFields = emit.guard() == Guard::Object && thrown && !thrown->has(clr::Type::Library);
    std::optional<Reason> obstacle;
    if (hasEffects)
        obstacle = Reason::ThrowWithEffects;
    else if (emit.isGuarded() && (!thrown || (needsFields && !isOneStatement(emit, *path))))
        obstacle = Reason::ThrowNotEvident;
    if (obstacle && stays)
        return false;

    Handover handover(emit, *path, variables);
    if (obstacle)
        handover.fail(*obstacle, emit.method.handle);
    ArrayRef<Operand> operands = ArrayRef(stack).take_back(path->operands);
    handover.passVariables(index, operands);
    for (const Operand& operand : operands)
        handover.passOperand(operand);
    handover.addPath();
    std::optional<Origin> origin = handover.finish();
    if (!origin)
        emit.abandon();
    else if (needsFields)
        emit.pendingThrow = origin;
    else
        emit.raise(*origin, thrown);
    return !emit.pendingThrow;
}

} // namespace kiln::import
