#include "simd/tables.h"

#include "ir/accesses.h"
#include "simd/item_copy.h"
#include "simd/permute.h"
#include "simd/prepare.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <numeric>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral columnTag = "kiln.table";

int64_t bytesOfTable(const Value* base, const DataLayout& layout) {
    if (const auto* global = dyn_cast<GlobalVariable>(base); global && global->isConstant())
        return static_cast<int64_t>(layout.getTypeAllocSize(global->getValueType()));
    return isUnchangingRegion(base) ? static_cast<int64_t>(cast<Argument>(base)->getDereferenceableBytes()) : 0;
}

/// The elements that a load can reach: one every `stride` bytes. Which one is a sum of scaled values and a constant.
struct Column {
    Value* base = nullptr;
    SmallMapVector<Value*, APInt, 4> scaled;
    int64_t constant = 0;
    int64_t stride = 0;
    int64_t size = 0;
    int64_t entries = 0;

    static std::optional<Column> of(LoadInst& load) {
        Column column = {.base = load.getPointerOperand(), .scaled = {}, .size = accessSize(load)};
        APInt constant(64, 0);
        while (auto* step = dyn_cast<GEPOperator>(column.base)) {
            if (!step->collectOffset(load.getDataLayout(), 64, column.scaled, constant))
                return std::nullopt;
            column.base = step->getPointerOperand();
        }
        column.constant = constant.getSExtValue();
        for (const APInt& scale : make_second_range(column.scaled)) {
            if (!scale.isSignedIntN(16))
                return std::nullopt;
            column.stride = std::gcd(column.stride, scale.getSExtValue());
        }
        const int64_t bytes = bytesOfTable(column.base, load.getDataLayout());
        if (column.stride == 0 || bytes < column.offset() + column.size || bytes > int64_t{maxTableBytes})
            return std::nullopt;
        column.entries = (bytes - column.offset() - column.size) / column.stride + 1;
        return column;
    }

    int64_t offset() const { return mod(constant, stride); }
    /// Bytes and shorts share words. Longs are split into two columns.
    int64_t wordsPerHalf() const { return divideCeilSigned(entries * std::min(size, wordBytes), wordBytes); }
    int64_t halves() const { return size > wordBytes ? 2 : 1; }
};

/// LLVM folds no load of more than 32 bytes, so a constant column is read here.
Constant* constantColumn(GlobalVariable& table, const Column& column, FixedVectorType* type) {
    SmallVector<Constant*> elements(type->getNumElements(), Constant::getNullValue(type->getElementType()));
    for (const int64_t entry : seq(column.entries)) {
        const APInt offset(64, column.offset() + entry * column.stride);
        elements[entry] = ConstantFoldLoadFromConstPtr(&table, type->getElementType(), offset, table.getDataLayout());
    }
    return is_contained(elements, nullptr) ? nullptr : ConstantVector::get(elements);
}

/// The column, padded to `count` elements, loaded at the start of the function.
Value* loadColumn(LaneBuilder& lanes, const Column& column, unsigned count) {
    IRBuilder<> builder(&*lanes.GetInsertBlock()->getParent()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    auto* type = FixedVectorType::get(builder.getIntNTy(8 * column.size), count);
    if (auto* table = dyn_cast<GlobalVariable>(column.base))
        if (Constant* known = constantColumn(*table, column, type))
            return known;
    SmallVector<Constant*> present, offsets;
    for (const int64_t entry : seq<int64_t>(count)) {
        present.push_back(builder.getInt1(entry < column.entries));
        offsets.push_back(builder.getInt32(std::min(entry, column.entries - 1) * column.stride));
    }
    Value* first = builder.CreatePtrAdd(column.base, builder.getInt64(column.offset()));
    Value* zeros = Constant::getNullValue(type);
    CallInst* load = column.stride == column.size
                         ? builder.CreateMaskedLoad(type, first, Align(1), ConstantVector::get(present), zeros)
                         : builder.CreateMaskedGather(type, builder.CreatePtrAdd(first, ConstantVector::get(offsets)),
                                                      Align(1), ConstantVector::get(present), zeros);
    load->setMetadata(columnTag, MDNode::get(builder.getContext(), {}));
    return load;
}

Value* entryNumbers(LaneBuilder& builder, const Column& column) {
    Value* sum = builder.splat(builder.getInt32(divideFloorSigned(column.constant, column.stride)));
    for (const auto& [index, scale] : column.scaled) {
        Value* term = builder.CreateSExtOrTrunc(builder.wide(index), sum->getType());
        Value* factor = builder.splat(builder.getInt32(scale.getSExtValue() / column.stride));
        sum = builder.CreateAdd(builder.CreateMul(term, factor), sum);
    }
    return builder.CreateFreeze(sum);
}

constexpr unsigned registerBytes = 64, maxPlaneBytes = 256;

/// Whether a column is best split into planes, each with one byte of every entry, which serve 64 lanes at once.
bool suitsPlanes(const Column& column, const LaneBuilder& builder) {
    return builder.target().permutesBytes && builder.width() >= registerBytes / 2 && column.halves() == 1 &&
           column.entries <= maxPlaneBytes &&
           column.entries > (column.size == 1 ? 0 : 2 * builder.target().permutedWords);
}

/// Each permutation replaces the indices that lie in its half of the plane by their bytes.
Value* permutePlane(LaneBuilder& builder, Value* plane, Value* indices) {
    const auto half = [&](unsigned start, Value* chosen) {
        return builder.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_qi_512,
                                       {slice(builder, plane, start, registerBytes), chosen,
                                        slice(builder, plane, start + registerBytes, registerBytes)});
    };
    if (cast<FixedVectorType>(plane->getType())->getNumElements() < maxPlaneBytes)
        return half(0, indices);
    Value* isHigh = builder.CreateIsNeg(indices);
    Value* low = builder.CreateSelect(isHigh, indices, half(0, indices));
    return builder.CreateSelect(isHigh, half(maxPlaneBytes / 2, low), low);
}

/// x86's unpack: alternates the elements of the low or high half of each 16 bytes, and so makes ones twice as wide.
Value* unpack(LaneBuilder& builder, Value* low, Value* high, unsigned half) {
    auto* type = cast<FixedVectorType>(low->getType());
    const unsigned count = type->getNumElements(), pairs = count / 8;
    SmallVector<int, registerBytes> chosen;
    for (const unsigned pair : seq(count / 2))
        for (const unsigned side : {0U, count})
            chosen.push_back(side + (2 * (pair / pairs) + half) * pairs + pair % pairs);
    return builder.CreateBitCast(builder.CreateShuffleVector(low, high, chosen),
                                 FixedVectorType::get(type->getElementType()->getExtendedType(), count / 2));
}

/// Looks up 64 words. Packing their indices into bytes mixes the lanes up, and unpacking the results undoes that.
Value* permutePlanes(LaneBuilder& builder, ArrayRef<Value*> planes, Value* indices) {
    const auto shorts = [&](unsigned start) {
        return builder.CreateIntrinsic(Intrinsic::x86_avx512_packusdw_512,
                                       {slice(builder, indices, start, 16), slice(builder, indices, start + 16, 16)});
    };
    Value* packed = builder.CreateIntrinsic(Intrinsic::x86_avx512_packuswb_512, {shorts(0), shorts(32)});
    Values bytes(wordBytes, Constant::getNullValue(packed->getType())), words;
    for (const auto [number, plane] : enumerate(planes))
        bytes[number] = permutePlane(builder, plane, packed);
    for (const unsigned half : seq(2U)) {
        Value *low = unpack(builder, bytes[0], bytes[1], half), *high = unpack(builder, bytes[2], bytes[3], half);
        for (const unsigned quarter : seq(2U))
            words.push_back(unpack(builder, low, high, quarter));
    }
    return builder.concatenate(words);
}

Value* lookUpInPlanes(LaneBuilder& builder, const Column& column) {
    const unsigned padded = alignTo(column.entries, maxPlaneBytes / 2);
    Value *table = loadColumn(builder, column, padded), *entries = entryNumbers(builder, column);
    Values planes, parts;
    for (const int64_t byte : seq(column.size))
        planes.push_back(
            builder.CreateTrunc(builder.CreateLShr(table, 8 * byte), table->getType()->getWithNewBitWidth(8)));
    for (unsigned start = 0; start < builder.width(); start += registerBytes) {
        Value* indices = slice(builder, entries, start, registerBytes);
        parts.push_back(column.size > 1
                            ? permutePlanes(builder, planes, indices)
                            : permutePlane(builder, planes[0],
                                           builder.CreateTrunc(indices, indices->getType()->getWithNewBitWidth(8))));
    }
    return builder.CreateTrunc(slice(builder, builder.concatenate(parts), 0, builder.width()),
                               builder.wideType(table->getType()->getScalarType()));
}

void moveWithOperands(Instruction& instruction, BasicBlock& entry) {
    if (instruction.getParent() == &entry)
        return;
    for (Value* operand : instruction.operands())
        if (auto* earlier = dyn_cast<Instruction>(operand))
            moveWithOperands(*earlier, entry);
    instruction.moveBefore(entry.getTerminator()->getIterator());
}

} // namespace

unsigned permutationsFor(Instruction& load, size_t sharers, const SimdTarget& target) {
    const auto column = isa<LoadInst>(load) && isVectorAccess(load) && target.permutedWords != 0
                            ? Column::of(cast<LoadInst>(load))
                            : std::nullopt;
    if (!column)
        return 0;
    const unsigned permutations = column->halves() * divideCeil(column->wordsPerHalf(), target.permutedWords);
    // A gather costs as much as a permutation for every two lanes, and brings all fields of a group.
    return 2 * permutations * sharers <= target.registerBits / 32 ? permutations : 0;
}

Value* lookUp(LaneBuilder& builder, LoadInst& load) {
    const Column column = Column::of(load).value();
    if (suitsPlanes(column, builder))
        return builder.CreateBitCast(lookUpInPlanes(builder, column), builder.wideType(load.getType()));
    Type* word = builder.getInt32Ty();
    const unsigned used = column.wordsPerHalf(), padded = alignTo(used, builder.target().lanesOf(word));
    const unsigned perWord = std::max<int64_t>(1, wordBytes / column.size);
    Value* words = builder.CreateBitCast(loadColumn(builder, column, padded * perWord),
                                         FixedVectorType::get(word, padded * column.halves()));
    Value* entries = entryNumbers(builder, column);
    Value* bits = nullptr;
    if (column.halves() == 2) {
        const auto half = [&](unsigned number) {
            Value* halves = builder.CreateShuffleVector(words, createStrideMask(number, 2, padded));
            return permuteWords(builder, builder.target(), halves, entries, used);
        };
        Value *low = half(0), *high = half(1);
        bits = builder.CreateBitCast(builder.CreateShuffleVector(low, high, createInterleaveMask(builder.width(), 2)),
                                     builder.wideType(builder.getInt64Ty()));
    } else {
        bits = permuteWords(builder, builder.target(), words, builder.CreateLShr(entries, Log2_32(perWord)), used);
        Value* shift = builder.CreateShl(builder.CreateAnd(entries, perWord - 1), Log2_32(8 * column.size));
        bits =
            builder.CreateTrunc(builder.CreateLShr(bits, shift), builder.wideType(builder.getIntNTy(8 * column.size)));
    }
    return builder.CreateBitOrPointerCast(bits, builder.wideType(load.getType()));
}

SmallVector<unsigned> findPossibleTables(Function& item, unsigned rank) {
    ItemCopy copy(item, rank, Lanes::All);
    prepare(copy.function());
    const BlockOrder order(copy.function());
    const Shapes shapes(order);
    LikelyStrides strides(shapes);
    SmallSetVector<unsigned, 4> parameters;
    for (Instruction& instruction : instructions(copy.function())) {
        auto* load = dyn_cast<LoadInst>(&instruction);
        const Value* base = load ? getUnderlyingObject(load->getPointerOperand()) : nullptr;
        if (base && isUnchangingRegion(base) && !strides.of(load->getPointerOperand()))
            parameters.insert(cast<Argument>(base)->getArgNo());
    }
    return to_vector(parameters);
}

void hoistTables(Function& function) {
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function))))
        if (instruction->getMetadata(columnTag))
            moveWithOperands(*instruction, function.getEntryBlock());
}

} // namespace kiln
