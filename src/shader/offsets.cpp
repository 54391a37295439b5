#include "shader/offsets.h"

#include "ir/accesses.h"
#include "shader/entry.h"

#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace kiln::shader {
namespace {

struct Steps {
    SmallMapVector<Value*, APInt, 4> scaled;
    APInt constant{64, 0};

    explicit Steps(const GetElementPtrInst& address) {
        address.collectOffset(address.getDataLayout(), 64, scaled, constant);
    }
};

/// The one parameter from which plain arithmetic leads to the pointer, if there is one.
llvm::Argument* regionOf(Value* pointer) {
    SetVector<Value*> sources;
    sources.insert(pointer);
    llvm::Argument* region = nullptr;
    for (size_t next = 0; next < sources.size(); next++) {
        if (Value* source = sources[next]; isa<GetElementPtrInst, PHINode, SelectInst>(source))
            sources.insert_range(make_filter_range(cast<User>(source)->operand_values(),
                                                   [](const Value* part) { return part->getType()->isPointerTy(); }));
        else if (isa<llvm::Argument>(source) && !region)
            region = cast<llvm::Argument>(source);
        else if (!isa<UndefValue>(source))
            return nullptr;
    }
    return region;
}

} // namespace

/// Whether each step from the objects to the pointer is a multiple of `unit`.
bool Offsets::stepsBy(Value* pointer, unsigned unit) const {
    SetVector<Value*> sources;
    sources.insert(pointer);
    for (size_t next = 0; next < sources.size(); next++) {
        auto* source = dyn_cast<Instruction>(sources[next]);
        if (!source || traced_.contains({source, unit}))
            continue;
        if (auto* address = dyn_cast<GetElementPtrInst>(source)) {
            const Steps steps(*address);
            unsigned zeros = steps.constant.countr_zero();
            for (const auto& [index, scale] : steps.scaled)
                zeros = std::min(zeros, scale.countr_zero() +
                                            computeKnownBits(index, source->getDataLayout()).countMinTrailingZeros());
            if (zeros < Log2_32(unit))
                return false;
        }
        for (Value* operand : source->operands())
            if (operand->getType()->isPointerTy())
                sources.insert(operand);
    }
    return true;
}

Value* Offsets::trace(Value* pointer, unsigned unit) {
    IntegerType* word = Type::getInt32Ty(pointer->getContext());
    if (auto placed = starts_.find(pointer); placed != starts_.end())
        return ConstantInt::get(word, placed->second / unit);
    if (!isa<Instruction>(pointer))
        return ConstantInt::get(word, 0);
    if (Value* known = traced_.lookup({pointer, unit}))
        return known;

    IRBuilder<> builder(cast<Instruction>(pointer));
    Value* offset = nullptr;
    if (auto* phi = dyn_cast<PHINode>(pointer)) {
        PHINode* merged = builder.CreatePHI(word, phi->getNumIncomingValues());
        traced_[{pointer, unit}] = offset = merged;
        for (auto [value, from] : zip(phi->incoming_values(), phi->blocks()))
            merged->addIncoming(trace(value, unit), from);
    } else if (auto* select = dyn_cast<SelectInst>(pointer)) {
        Value* ifTrue = trace(select->getTrueValue(), unit);
        offset = builder.CreateSelect(select->getCondition(), ifTrue, trace(select->getFalseValue(), unit));
    } else {
        auto* address = cast<GetElementPtrInst>(pointer);
        const Steps steps(*address);
        offset = trace(address->getPointerOperand(), unit);
        for (const auto& [index, scale] : steps.scaled) {
            const unsigned ofScale = std::min(scale.countr_zero(), Log2_32(unit));
            Value* count =
                builder.CreateSExtOrTrunc(builder.CreateAShr(index, Log2_32(unit) - ofScale, "", true), word);
            offset = builder.CreateAdd(offset, builder.CreateMul(count, builder.getInt(scale.ashr(ofScale).trunc(32))));
        }
        offset = builder.CreateAdd(offset, builder.getInt(steps.constant.ashr(Log2_32(unit)).trunc(32)));
    }
    // Around a loop, the search may have come back to this pointer.
    return traced_.try_emplace({pointer, unit}, offset).first->second;
}

Value* Offsets::emit(IRBuilderBase& builder, Value* pointer, unsigned unit) {
    const bool isExact = unit == 1 || stepsBy(pointer, unit);
    return isExact ? trace(pointer, unit) : builder.CreateLShr(trace(pointer, 1), Log2_32(unit));
}

bool narrowOffsets(Function& entry, const Signature& signature) {
    // Offsets from the heap also lead to other allocations.
    const bool hasHeap = !signature.regions.empty() && (signature.regions.back().flags & RegionUse::Heap);
    const llvm::Argument* heap = hasHeap ? slotParameter(entry, signature.regions.back().slot) : nullptr;
    Offsets offsets;
    bool changed = false;
    for (Instruction& access : instructions(entry)) {
        Value* pointer = accessedPointer(access);
        if (!pointer || count(access.operand_values(), pointer) > 1)
            continue;
        APInt constant(64, 0);
        Value* varying = pointer->stripAndAccumulateInBoundsConstantOffsets(entry.getDataLayout(), constant);
        llvm::Argument* region = regionOf(varying);
        if (!region || region == heap || region == varying)
            continue;
        IRBuilder<> builder(&access);
        Value* offset = builder.CreateZExt(offsets.emit(builder, varying, 1), builder.getInt64Ty());
        access.replaceUsesOfWith(pointer,
                                 builder.CreatePtrAdd(builder.CreatePtrAdd(region, offset), builder.getInt(constant)));
        changed = true;
    }
    return changed;
}

} // namespace kiln::shader
