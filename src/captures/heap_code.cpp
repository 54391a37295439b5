#include "captures/heap_code.h"

#include "import/import.h"
#include "ir/heap.h"
#include "ir/intrinsics.h"
#include "ir/item.h"

#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace kiln {
namespace {

/// Alias classes beside those of members.
constexpr clr::Handle headers = 0, bookkeeping = -1;

/// A worker's record has two arenas, each three u32: the latest chunk, and how far that is used.
constexpr uint32_t chunkStart = 0, chunkUsed = 4, chunkEnd = 8, arenaBytes = 16;
static_assert(2 * arenaBytes <= heap::workerBytes);

/// Chunks double, so an arena that is reused soon has one that holds a whole item's objects.
constexpr uint64_t firstChunk = 256, largestLastingChunk = 16 << 10, largestReusedChunk = 64 << 20;

Value* at(IRBuilder<>& ir, Value* pointer, uint64_t offset) {
    return ir.CreateInBoundsPtrAdd(pointer, ir.getInt64(offset));
}

} // namespace

HeapCode::HeapCode(Module& module, clr::Clr& clr, HeapLayout& layout) : module_(module), clr_(clr), layout_(layout) {}

void HeapCode::tag(Instruction& access, clr::Handle member) {
    MDBuilder metadata(module_.getContext());
    MDNode* type = metadata.createTBAAScalarTypeNode(std::to_string(member), metadata.createTBAARoot("heap"));
    access.setMetadata(LLVMContext::MD_tbaa, metadata.createTBAAStructTagNode(type, type, 0));
}

Value* HeapCode::objectAt(IRBuilder<>& ir, Value* base, Value* reference) {
    // The mask changes nothing. It shows the alignment, and that a gather can use 32-bit offsets.
    Value* offset = ir.CreateAnd(ir.CreateTrunc(reference, ir.getInt32Ty()), heap::referenceMask);
    return ir.CreateInBoundsPtrAdd(base, ir.CreateZExt(offset, ir.getInt64Ty(), "", true));
}

Value* HeapCode::loadHeader(IRBuilder<>& ir, Value* object, uint32_t offset, Type* type) {
    LoadInst* load = ir.CreateLoad(type, at(ir, object, offset));
    tag(*load, headers);
    return load;
}

void HeapCode::storeHeader(IRBuilder<>& ir, Value* object, uint32_t offset, Value* value) {
    tag(*ir.CreateStore(value, at(ir, object, offset)), headers);
}

/// The address that a distance from the heap's start, held in an object, leads to.
Value* HeapCode::follow(IRBuilder<>& ir, Value* base, Value* object, uint32_t offset, uint64_t alignment) {
    return ir.CreatePtrAdd(base, ir.CreateAnd(loadHeader(ir, object, offset, ir.getInt64Ty()), ~(alignment - 1)));
}

Value* HeapCode::access(CallInst& call, Value* base) {
    Marker marker = Marker::of(&call).value();
    IRBuilder<> ir(&call);
    Value* object = marker.kind == Marker::Static ? base : objectAt(ir, base, call.getArgOperand(0));
    if (marker.kind == Marker::Data) {
        // A slice of a device array may start at any element, and a string's characters follow its length.
        const clr::Type& element = clr_.type(marker.number);
        uint64_t alignment = element.has(clr::Type::DeviceMemory) ? MinAlign(element.arguments[0]->size, 8)
                             : element.kind == clr::TypeKind::I16 ? 4
                                                                  : 8;
        return follow(ir, base, object, heap::data, alignment);
    }
    if (marker.kind == Marker::Static || marker.kind == Marker::Field) {
        const HeapMember& member = layout_.field(marker.number);
        const clr::Type& type = *clr_.field(marker.number).type;
        if (member.flags & RegionUse::Synchronises)
            return follow(ir, base, object, member.offset, type.kind == clr::TypeKind::Struct ? 1 : type.size);
        return at(ir, object, member.offset);
    }

    uint32_t offset = marker.kind == Marker::Class         ? heap::classOf
                      : marker.number == measure::hashCode ? heap::identity
                      : marker.number == measure::count    ? heap::count
                      : marker.number == measure::rank     ? heap::rank
                                                           : heap::axes + 4 * (marker.number - measure::length(0));
    auto* value = cast<LoadInst>(loadHeader(ir, object, offset, ir.getInt32Ty()));
    if (marker.kind == Marker::Class || !measure::isLowerBound(marker.number))
        value->setMetadata(LLVMContext::MD_range,
                           MDBuilder(ir.getContext()).createRange(APInt(32, 0), APInt::getSignedMinValue(32)));
    return value;
}

Value* HeapCode::arenaOf(IRBuilder<>& ir, Value* base, bool lasts) {
    Value* worker = ir.CreateCall(declarePure(module_, workerName, ir.getInt32Ty(), {}));
    Value* records = loadHeader(ir, base, heap::workers, ir.getInt32Ty());
    return at(ir, objectAt(ir, base, ir.CreateAdd(records, ir.CreateMul(worker, ir.getInt32(heap::workerBytes)))),
              lasts ? arenaBytes : 0);
}

void HeapCode::beginItem(IRBuilder<>& ir, Value* base) {
    Value* arena = arenaOf(ir, base, false);
    LoadInst* start = ir.CreateLoad(ir.getInt32Ty(), at(ir, arena, chunkStart));
    tag(*start, bookkeeping);
    tag(*ir.CreateStore(start, at(ir, arena, chunkUsed)), bookkeeping);
}

/// Gives a reference to `bytes` of memory, a multiple of 8, that may hold anything.
Value* HeapCode::allocate(IRBuilder<>& ir, Value* base, Value* bytes, bool lasts) {
    Value* arena = arenaOf(ir, base, lasts);
    auto load = [&](uint32_t offset) {
        LoadInst* value = ir.CreateLoad(ir.getInt32Ty(), at(ir, arena, offset));
        tag(*value, bookkeeping);
        return value;
    };
    auto store = [&](uint32_t offset, Value* value) {
        tag(*ir.CreateStore(ir.CreateTrunc(value, ir.getInt32Ty()), at(ir, arena, offset)), bookkeeping);
    };
    auto wide = [&](Value* value) { return ir.CreateZExt(value, ir.getInt64Ty()); };

    Value *used = load(chunkUsed), *end = load(chunkEnd);
    Value* isFull = ir.CreateICmpUGT(bytes, wide(ir.CreateSub(end, used)));
    BasicBlock* fits = ir.GetInsertBlock();
    Instruction* rest = &*ir.GetInsertPoint();
    Instruction* refill =
        SplitBlockAndInsertIfThen(isFull, rest, false, MDBuilder(ir.getContext()).createUnlikelyBranchWeights());

    ir.SetInsertPoint(refill);
    Value* size = ir.CreateShl(wide(ir.CreateSub(end, load(chunkStart))), 1);
    size =
        ir.CreateBinaryIntrinsic(Intrinsic::umin, size, ir.getInt64(lasts ? largestLastingChunk : largestReusedChunk));
    size = ir.CreateBinaryIntrinsic(Intrinsic::umax, size,
                                    ir.CreateBinaryIntrinsic(Intrinsic::umax, bytes, ir.getInt64(firstChunk)));
    Value* chunk =
        ir.CreateAtomicRMW(AtomicRMWInst::Add, at(ir, base, heap::next), size, Align(8), AtomicOrdering::Monotonic);
    Value* chunkLimit = ir.CreateAdd(chunk, size);
    CheckCall::create(ir, ir.CreateICmpULE(chunkLimit, loadHeader(ir, base, heap::limit, ir.getInt64Ty())),
                      ir.getInt32(heapLimitSite), bytes);
    store(chunkStart, chunk);
    store(chunkEnd, chunkLimit);
    Value* fresh = ir.CreateTrunc(chunk, ir.getInt32Ty());

    ir.SetInsertPoint(rest);
    PHINode* object = ir.CreatePHI(ir.getInt32Ty(), 2);
    object->addIncoming(used, fits);
    object->addIncoming(fresh, refill->getParent());
    store(chunkUsed, ir.CreateAdd(object, ir.CreateTrunc(bytes, ir.getInt32Ty())));
    return wide(object);
}

Value* HeapCode::make(CallInst& call, Value* base, bool escapes) {
    clr::Handle exactClass = Marker::of(&call)->number;
    const clr::Type& type = *clr_.classOf(exactClass).type;
    IRBuilder<> ir(&call);
    Value* reference = call.arg_empty() ? allocate(ir, base, ir.getInt64(layout_.sizeOf(type)), escapes)
                                        : makeSequence(ir, call, base, type, escapes);
    Value* object = objectAt(ir, base, reference);
    // The upper half is the identity, which is 0.
    storeHeader(ir, object, heap::classOf, ir.getInt64(exactClass));
    if (!call.arg_empty())
        return reference;

    uint32_t size = layout_.sizeOf(type);
    constexpr uint32_t mostUnrolled = 128;
    if (size > mostUnrolled)
        ir.CreateMemSet(at(ir, object, heap::firstField), ir.getInt8(0), size - heap::firstField, Align(8));
    for (uint32_t offset = heap::firstField; offset < size && size <= mostUnrolled; offset += 8)
        ir.CreateStore(ir.getInt64(0), at(ir, object, offset));
    for (const HeapMember& member : layout_.fieldsOf(type))
        if (member.flags & RegionUse::Synchronises)
            storeHeader(ir, object, member.offset, ir.CreateAdd(reference, ir.getInt64(member.offset + 8)));
    return reference;
}

Value* HeapCode::makeSequence(IRBuilder<>& ir, CallInst& call, Value* base, const clr::Type& type, bool escapes) {
    // A count that is capped here is more than any heap holds.
    Value* count = ir.getInt64(1);
    for (Value* length : call.args())
        count = ir.CreateBinaryIntrinsic(Intrinsic::umin, ir.CreateMul(count, ir.CreateZExt(length, ir.getInt64Ty())),
                                         ir.getInt64(uint64_t{1} << 32));
    uint64_t elementBytes = type.element ? type.element->size : sizeof(char16_t),
             terminator = type.element ? 0 : elementBytes;
    Value* dataBytes = ir.CreateAnd(
        ir.CreateAdd(ir.CreateMul(count, ir.getInt64(elementBytes)), ir.getInt64(terminator + 7)), ~uint64_t{7});

    uint32_t headerBytes = heap::sequenceBytes(call.arg_size());
    Value* reference = allocate(ir, base, ir.CreateAdd(dataBytes, ir.getInt64(headerBytes)), escapes);
    Value* object = objectAt(ir, base, reference);
    storeHeader(ir, object, heap::count, ir.CreateTrunc(count, ir.getInt32Ty()));
    storeHeader(ir, object, heap::rank, ir.getInt32(call.arg_size()));
    storeHeader(ir, object, heap::data, ir.CreateAdd(reference, ir.getInt64(headerBytes)));
    for (auto [axis, length] : enumerate(call.args()))
        storeHeader(ir, object, heap::axes + 8 * axis, ir.CreateZExt(length, ir.getInt64Ty()));
    ir.CreateMemSet(at(ir, object, headerBytes), ir.getInt8(0), dataBytes, Align(8));
    return reference;
}

} // namespace kiln
