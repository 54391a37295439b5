#include "groups/shared_memory.h"

#include "groups/launch_value.h"
#include "ir/group.h"
#include "ir/intrinsics.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {
namespace {

using namespace groups;

/// Holds on to the slots from which the host computes the size.
constexpr StringLiteral slotsName = "kiln.shared.slots";

/// Far above any device's limit. Larger arrays are left to the host, which adds in 64 bits and refuses the launch.
constexpr uint64_t mostFixedBytes = 1 << 24;

struct Array {
    CallInst* marker;
    uint32_t elementBytes;
    /// Null if the size depends on the launch.
    GlobalVariable* global = nullptr;

    Value* length() const { return marker->getArgOperand(0); }
};

/// The addresses and lengths of all arrays, at the start of one function.
class Placement {
public:
    Placement(Function& function, ArrayRef<Array> arrays, uint32_t fixedBytes) : arrays_(arrays) {
        IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        builder.SetCurrentDebugLocation({});
        LaunchValueCopier copier(builder);
        launchBytes_ = builder.getInt64(0);
        for (const Array& array : arrays) {
            // The kernel throws at a negative length.
            Value* length = copier.copy(array.length());
            length = builder.CreateSelect(builder.CreateIsNeg(length), builder.getInt32(0), length);
            lengths_.push_back(length);
            if (array.global) {
                starts_.push_back(array.global);
                continue;
            }
            starts_.push_back(
                builder.CreatePtrAdd(declareSharedArray(*function.getParent(), fixedBytes, 0), launchBytes_));
            Value* bytes = builder.CreateMul(builder.CreateZExt(length, builder.getInt64Ty()),
                                             builder.getInt64(array.elementBytes));
            bytes = builder.CreateAdd(bytes, builder.getInt64(sharedAlignment - 1));
            launchBytes_ = builder.CreateAdd(launchBytes_, builder.CreateAnd(bytes, -uint64_t{sharedAlignment}));
        }
    }

    Value* launchBytes() const { return launchBytes_; }

    /// The handle that an array has from now on.
    Constant* numberOf(const Array& array) const {
        return ConstantInt::get(array.marker->getType(), &array - arrays_.begin() + 1);
    }

    /// What a SharedData or SharedLength marker gives.
    Value* answer(CallInst& marker) { return answer(marker, marker.getArgOperand(0), marker); }

private:
    Value* answer(CallInst& marker, Value* handle, Instruction& user) {
        const std::pair key(marker.getCalledFunction(), handle);
        if (Value* known = merges_.lookup(key))
            return known;
        // Arrays that swap roles in a loop become pointers that do.
        if (auto* phi = dyn_cast<PHINode>(handle)) {
            PHINode* merged = PHINode::Create(marker.getType(), phi->getNumIncomingValues(), "", phi->getIterator());
            merges_[key] = merged;
            for (auto [value, from] : zip_equal(phi->incoming_values(), phi->blocks())) {
                const int earlier = merged->getBasicBlockIndex(from);
                merged->addIncoming(earlier >= 0 ? merged->getIncomingValue(earlier)
                                                 : answer(marker, value, *from->getTerminator()),
                                    from);
            }
            return merged;
        }
        if (auto* select = dyn_cast<SelectInst>(handle)) {
            Value* first = answer(marker, select->getTrueValue(), *select);
            Value* second = answer(marker, select->getFalseValue(), *select);
            return merges_[key] = IRBuilder<>(select).CreateSelect(select->getCondition(), first, second);
        }

        IRBuilder<> builder(&user);
        const bool isData = marker.getType()->isPointerTy();
        const auto elementBytes = static_cast<uint32_t>(Marker::of(&marker).value().number);
        // The address of no array is never followed, as its length is 0.
        Value* chosen = isData ? nullptr : builder.getInt32(0);
        for (auto [array, candidate] : zip_equal(arrays_, isData ? starts_ : lengths_)) {
            if (array.elementBytes != elementBytes || isOther(*handle, array))
                continue;
            chosen = !chosen || handle == array.marker
                         ? candidate
                         : builder.CreateSelect(builder.CreateICmpEQ(handle, numberOf(array)), candidate, chosen);
        }
        return chosen ? chosen : Constant::getNullValue(marker.getType());
    }

    static bool isOther(const Value& handle, const Array& array) {
        return Marker::numberOf(&handle, Marker::NewShared) && &handle != array.marker;
    }

    ArrayRef<Array> arrays_;
    SmallVector<Value*> starts_, lengths_;
    Value* launchBytes_ = nullptr;
    DenseMap<std::pair<Function*, Value*>, Value*> merges_;
};

/// The length of one array may be that of an earlier one.
void forwardLengths(Function& item) {
    for (auto [query, elementBytes] : findMarkers(item, Marker::SharedLength)) {
        if (Marker::numberOf(query->getArgOperand(0), Marker::NewShared) != elementBytes)
            continue;
        query->replaceAllUsesWith(cast<CallInst>(query->getArgOperand(0))->getArgOperand(0));
        query->eraseFromParent();
    }
}

uint32_t placeFixedArrays(Module& module, MutableArrayRef<Array> arrays, std::vector<Frame>& largest) {
    uint64_t end = 0, mostBytes = 0;
    for (Array& array : arrays) {
        uint64_t bytes = UINT64_MAX;
        if (const auto* length = dyn_cast<ConstantInt>(array.length()))
            bytes = alignTo(std::max<int64_t>(length->getSExtValue() * array.elementBytes, 1), sharedAlignment);
        if (bytes > mostBytes) {
            mostBytes = bytes;
            largest = framesOf(*array.marker);
        }
        if (bytes <= mostFixedBytes - end) {
            array.global = declareSharedArray(module, end, bytes);
            end += bytes;
        }
    }
    return end;
}

void describeLaunchBytes(Function& item, Value* bytes, GroupShape& group) {
    SetVector<Value*> slots;
    group.launchSharedBytes = stepsOf(bytes, slots);
    IRBuilder<> builder(item.getEntryBlock().getTerminator());
    builder.CreateCall(declareExit(*item.getParent(), slotsName, FunctionType::get(builder.getVoidTy(), true)),
                       slots.getArrayRef());
}

} // namespace

SharedLayout layOutSharedMemory(Module& module, GroupShape& group) {
    Function& item = itemFunction(module);
    forwardLengths(item);
    SharedLayout layout;
    SmallVector<Array> arrays;
    for (auto [marker, elementBytes] : findMarkers(item, Marker::NewShared)) {
        arrays.push_back({marker, static_cast<uint32_t>(elementBytes)});
        if (const std::vector<Frame> frames = framesOf(*marker); !isLaunchValue(arrays.back().length()))
            layout.refusals.push_back({{Reason::SharedLength, frames.front().method}, frames});
    }
    if (!layout.refusals.empty())
        return layout;
    group.fixedSharedBytes = placeFixedArrays(module, arrays, layout.largest);

    SmallVector<std::pair<CallInst*, Value*>> replacements;
    for (Function& function : module) {
        if (function.isDeclaration())
            continue;
        Placement placement(function, arrays, group.fixedSharedBytes);
        for (const Marker::Kind kind : {Marker::SharedData, Marker::SharedLength})
            for (auto [marker, elementBytes] : findMarkers(function, kind))
                replacements.emplace_back(marker, placement.answer(*marker));
        if (&function != &item)
            continue;
        for (const Array& array : arrays)
            replacements.emplace_back(array.marker, placement.numberOf(array));
        if (any_of(arrays, [](const Array& array) { return !array.global; }))
            describeLaunchBytes(item, placement.launchBytes(), group);
    }
    for (auto [marker, value] : replacements) {
        marker->replaceAllUsesWith(value);
        marker->eraseFromParent();
    }
    return layout;
}

void numberSharedSlots(Function& item, Signature& signature) {
    Function* holder = item.getParent()->getFunction(slotsName);
    if (!holder)
        return;
    auto* slots = cast<CallInst>(holder->user_back());
    for (LaunchStep& step : signature.group.launchSharedBytes)
        if (step.kind == LaunchStep::Slot)
            step.number = cast<Argument>(slots->getArgOperand(step.number))->getArgNo() - signature.rank;
    slots->eraseFromParent();
    holder->eraseFromParent();
}

} // namespace kiln
