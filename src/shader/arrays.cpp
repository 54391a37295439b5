#include "shader/arrays.h"

#include "ir/accesses.h"
#include "ir/group.h"
#include "ir/tile.h"
#include "shader/primitives.h"

#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace kiln::shader {
namespace {

/// The upper half of the first array's addresses. Real ones are sign-extended from at most 57 bits.
constexpr uint32_t firstTag = 0x7f000000;
constexpr Align objectAlignment = Align::Constant<16>();

/// Whether a pointer that comes from memory or from a number may lead into the object.
bool escapes(Value& object) {
    SetVector<Value*> derived;
    derived.insert(&object);
    for (size_t next = 0; next < derived.size(); next++)
        for (Use& use : derived[next]->uses()) {
            auto* user = cast<Instruction>(use.getUser());
            if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
                derived.insert(user);
            else if (!isa<ICmpInst, TileCall>(user) &&
                     (accessedPointer(*user) != use || count(user->operands(), use.get()) > 1))
                return true;
        }
    return false;
}

uint64_t sizeOf(const Value& object, const DataLayout& layout) {
    if (const auto* variable = dyn_cast<AllocaInst>(&object))
        return variable->getAllocationSize(layout).value();
    return layout.getTypeAllocSize(cast<GlobalVariable>(object).getValueType());
}

} // namespace

Arrays::Arrays(Function& entry, const GroupShape& group) : entry_(entry) {
    replaceEach<FreezeInst>(entry, [](IRBuilder<>&, FreezeInst& freeze) {
        return freeze.getType()->isPointerTy() ? freeze.getOperand(0) : nullptr;
    });
    for (GlobalVariable& shared : entry.getParent()->globals()) {
        convertUsersOfConstantsToInstructions({&shared});
        shared.removeDeadConstantUsers();
        objects_.insert(&shared);
    }
    SmallVector<Instruction*> accesses;
    for (Instruction& instruction : instructions(entry)) {
        if (isa<AllocaInst>(instruction))
            objects_.insert(&instruction);
        else if (accessedPointer(instruction))
            accesses.push_back(&instruction);
    }
    copy_if(objects_, std::back_inserter(escaped_), [](Value* object) { return escapes(*object); });
    place(group, accesses);

    // Elements are as wide as the narrowest access allows, and as an atomic one needs.
    for (bool atomics : {false, true})
        for (Instruction* access : accesses) {
            const uint64_t bytes = MemoryLocation::get(access).Size.getValue();
            const bool isUpdate = !isa<LoadInst, StoreInst>(access);
            const bool isWide = bytes % 8 == 0 && (isUpdate || getLoadStoreAlignment(access) >= 8);
            for (unsigned index : reachOf(accessedPointer(*access)).arrays) {
                if (!atomics && !isWide)
                    arrays_[index].unit = 4;
                if (atomics && isUpdate && isWide && arrays_[index].isShared)
                    arrays_[index].unit = 8;
            }
        }
}

const Arrays::Targets& Arrays::targetsOf(const Value* pointer) {
    auto [known, isNew] = targets_.try_emplace(getUnderlyingObject(pointer, 0));
    Targets& targets = known->second;
    if (!isNew)
        return targets;
    bool isUnknown = false;
    for (const Value* object : objectsOf(known->first)) {
        if (isa<AllocaInst, GlobalVariable>(object))
            targets.objects.push_back(object);
        else if (isa<llvm::Argument>(object))
            targets.global = true;
        else
            isUnknown |= !isa<ConstantPointerNull, UndefValue>(object);
    }
    if (isUnknown)
        append_range(targets.objects, escaped_);
    targets.global |= isUnknown || targets.objects.empty();
    return targets;
}

void Arrays::place(const GroupShape& group, ArrayRef<Instruction*> accesses) {
    DenseMap<const Value*, unsigned> numbers;
    for (Value* object : objects_)
        numbers.try_emplace(object, numbers.size());
    IntEqClasses classes(objects_.size());
    auto join = [&](ArrayRef<const Value*> objects) {
        std::array<const Value*, 2> first = {};
        for (const Value* object : objects) {
            const Value*& leader = first.at(isa<AllocaInst>(object));
            leader = leader ? leader : object;
            classes.join(numbers[leader], numbers[object]);
        }
    };
    for (Instruction* access : accesses)
        join(targetsOf(accessedPointer(*access)).objects);
    for (TileCall* product : findTileCalls(entry_, TileOperation::MultiplyAdd))
        for (Value* factor : product->args())
            if (factor->getType()->isPointerTy())
                join(targetsOf(factor).objects);

    // A block whose size the launch gives is one array, laid out as the front end says.
    DenseMap<const Value*, uint64_t> inBlock;
    SmallVector<const Value*> block;
    if (!group.launchSharedBytes.empty())
        for (auto [global, offset] : sharedArrays(*entry_.getParent()))
            inBlock[block.emplace_back(global)] = offset;
    join(block);

    classes.compress();
    arrays_.resize(classes.getNumClasses());
    for (Value* object : objects_) {
        const unsigned index = classes[numbers[object]];
        Array& array = arrays_[index];
        array.isShared = isa<GlobalVariable>(object);
        array.name = (array.isShared ? "shared" : "private") + std::to_string(index);
        if (inBlock.contains(object)) {
            placements_[object] = {index, inBlock[object]};
        } else {
            placements_[object] = {index, alignTo(array.bytes, objectAlignment)};
            array.bytes = placements_[object].offset + std::max<uint64_t>(sizeOf(*object, entry_.getDataLayout()), 1);
        }
        offsets_.place(object, placements_[object].offset);
    }
}

Reach Arrays::reachOf(const Value* pointer) {
    const Targets& targets = targetsOf(pointer);
    Reach reach{.arrays = {}, .global = targets.global};
    for (const Value* object : targets.objects)
        if (const unsigned index = placements_.at(object).array; !is_contained(reach.arrays, index))
            reach.arrays.push_back(index);
    return reach;
}

Value* Arrays::emitIsIn(IRBuilderBase& builder, Value* pointer, unsigned array) const {
    Value* tag = builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt64Ty()), 32);
    return builder.CreateICmpEQ(builder.CreateTrunc(tag, builder.getInt32Ty()), builder.getInt32(firstTag + array));
}

Value* Arrays::emitOffset(IRBuilderBase& builder, Value* pointer, unsigned unit) {
    if (reachOf(pointer).count() > 1)
        return builder.CreateLShr(builder.CreatePtrToInt(pointer, builder.getInt32Ty()), Log2_32(unit));
    return offsets_.emit(builder, pointer, unit);
}

void Arrays::replaceObjects() {
    for (Value* object : objects_) {
        IRBuilder<> builder(&entry_.getEntryBlock(), entry_.getEntryBlock().begin());
        const auto [array, offset] = placements_.at(object);
        // LLVM would fold a constant into the expressions that use it.
        object->replaceAllUsesWith(
            emitPrimitive(builder, builder.getPtrTy(), "ptr($0)", builder.getInt64(Make_64(firstTag + array, offset))));
        if (auto* variable = dyn_cast<AllocaInst>(object))
            variable->eraseFromParent();
        else
            cast<GlobalVariable>(object)->eraseFromParent();
    }
}

} // namespace kiln::shader
