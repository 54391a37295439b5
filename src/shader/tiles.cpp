#include "shader/tiles.h"

#include "ir/tile.h"
#include "shader/entry.h"
#include "shader/primitives.h"

using namespace llvm;

namespace kiln::shader {
namespace {

constexpr uint32_t halfBytes = 2;

/// How the rows that a subgroup holds divide into the device's matrices.
struct Band : MatrixShape {
    uint32_t lanes;
    uint32_t down = lanes / rows;
    uint32_t across = tileSize / columns;
    uint32_t perLane = rows * columns / lanes;

    explicit Band(const Target& target) : MatrixShape(target.matrices), lanes(target.subgroupSize) {}

    Value* emitFirstRow(IRBuilderBase& builder, const GroupShape& group) const {
        return builder.CreateAnd(emitFlatLocalIndex(builder, group), tileSize - lanes);
    }

    std::string element() const { return formatv("tileSums[$0 / {0}u][$0 % {0}u]", perLane); }
};

GlobalVariable& makePlaceTable(Module& module, const Band& band) {
    SmallVector<float> places;
    for (uint32_t row = 0; row < band.rows; row++)
        for (uint32_t column = 0; column < band.columns; column++)
            places.push_back(static_cast<float>(row * tileSize + column));
    Constant* values = ConstantDataArray::get(module.getContext(), places);
    GlobalVariable& table = *module.getOrInsertGlobal("places", values->getType());
    table.setInitializer(values);
    table.setConstant(true);
    return table;
}

/// The rows and columns of an item's sums.
struct Places {
    std::array<Value*, tileSize> rows, columns;

    /// `builder` is where all lanes still run. Without an even deal, an item holds a column.
    Places(IRBuilderBase& builder, Value* isEven, const Band& band, const GroupShape& group) {
        emitStatement(builder, formatv("loadPlaces(tileSums[0], $0, {0}u)", band.columns),
                      &makePlaceTable(*builder.GetInsertBlock()->getModule(), band), Effect::Convergent);
        SmallVector<Value*> inMatrix;
        for (uint32_t index = 0; index < band.perLane; index++)
            inMatrix.push_back(
                emitPrimitive(builder, builder.getInt32Ty(), formatv("u32(tileSums[0][{0}])", index), {}, Effect::Any));

        Value* firstRow = band.emitFirstRow(builder, group);
        Value* item = builder.CreateAnd(emitFlatLocalIndex(builder, group), tileSize - 1);
        for (uint32_t index = 0; index < tileSize; index++) {
            const uint32_t matrix = index / band.perLane;
            Value* place = inMatrix[index % band.perLane];
            Value* row = builder.CreateAnd(builder.CreateLShr(place, Log2_32(tileSize)), band.rows - 1);
            row = builder.CreateOr(builder.CreateOr(row, firstRow), uint64_t{matrix} / band.across * band.rows);
            Value* column = builder.CreateAnd(place, band.columns - 1);
            column = builder.CreateOr(column, uint64_t{matrix} % band.across * band.columns);
            rows.at(index) = builder.CreateSelect(isEven, row, builder.getInt32(index));
            columns.at(index) = builder.CreateSelect(isEven, column, item);
        }
    }
};

Value* emitChoice(IRBuilderBase& builder, ArrayRef<Value*> values, Value* index) {
    if (auto* known = dyn_cast<ConstantInt>(index))
        return values[known->getZExtValue()];
    Value* chosen = values.front();
    for (auto [position, value] : drop_begin(enumerate(values)))
        chosen = builder.CreateSelect(builder.CreateICmpEQ(index, builder.getInt32(position)), value, chosen);
    return chosen;
}

/// One factor of a product, in elements of its shared array.
class Factor {
public:
    Factor(IRBuilderBase& builder, Arrays& arrays, const Array& array, Value* pointer, Value* stride)
        : ir_(builder), array_(array), start_(arrays.emitOffset(builder, pointer, array.unit)),
          stride_(builder.CreateLShr(stride, Log2_32(array.unit / halfBytes))) {}

    void load(const Twine& matrix, Value* row, uint32_t column) const {
        Value* start = ir_.CreateAdd(ir_.CreateAdd(start_, ir_.CreateMul(row, stride_)),
                                     ir_.getInt32(column * halfBytes / array_.unit));
        emitStatement(ir_, "loadFactor(" + matrix + ", " + array_.name + ", $0, $1)", {start, stride_},
                      Effect::Convergent);
    }

private:
    IRBuilderBase& ir_;
    const Array& array_;
    Value* start_;
    Value* stride_;
};

void emitProduct(IRBuilderBase& builder, const Factor& left, const Factor& right, Value* firstRow, const Band& band) {
    for (uint32_t inner = 0; inner < tileDepth; inner += band.depth) {
        for (uint32_t across = 0; across < band.across; across++)
            right.load(formatv("tileRight[{0}]", across), builder.getInt32(inner), across * band.columns);
        for (uint32_t down = 0; down < band.down; down++) {
            left.load("tileLeft", builder.CreateAdd(firstRow, builder.getInt32(down * band.rows)), inner);
            for (uint32_t across = 0; across < band.across; across++)
                emitStatement(builder,
                              formatv("tileSums[{0}] = coopMatMulAdd(tileLeft, tileRight[{1}], tileSums[{0}])",
                                      down * band.across + across, across),
                              {}, Effect::Convergent);
        }
    }
}

} // namespace

bool offerMatrices(Function& item, const GroupShape& group, const Target& target) {
    const bool areOffered = target.matrices && target.subgroupSize > 0 && group.size[0] % target.subgroupSize == 0 &&
                            !findTileCalls(item, TileOperation::MultiplyAdd).empty();
    return replaceEach<TileCall>(item, [&](IRBuilder<>& builder, TileCall& call) {
        return call.operation() == TileOperation::AreOffered ? builder.getInt1(areOffered) : nullptr;
    });
}

bool lowerTileElements(Function& entry, const GroupShape& group, const Target& target) {
    if (none_of(instructions(entry), IsaPred<TileCall>))
        return false;
    const Band band(target);
    IRBuilder<> start(&entry.getEntryBlock(), entry.getEntryBlock().begin());
    Value* isEven = emitPrimitive(start, start.getInt1Ty(), formatv("tileSums[0].length() == {0}", band.perLane));
    const Places places(start, isEven, band, group);
    return replaceEach<TileCall>(entry, [&](IRBuilder<>& builder, TileCall& call) -> Value* {
        const SmallVector<Value*, 4> arguments(call.args());
        switch (call.operation()) {
        case TileOperation::AreDealtEvenly: return isEven;
        case TileOperation::Row: return emitChoice(builder, places.rows, arguments[0]);
        case TileOperation::Column: return emitChoice(builder, places.columns, arguments[0]);
        case TileOperation::Put:
            return emitPrimitive(builder, call.getType(), band.element() + " = $1", arguments, Effect::Any);
        case TileOperation::Take: return emitPrimitive(builder, call.getType(), band.element(), arguments, Effect::Any);
        default: return nullptr;
        }
    });
}

void lowerTileProducts(Function& entry, Arrays& arrays, const GroupShape& group, const Target& target) {
    for (TileCall* call : findTileCalls(entry, TileOperation::MultiplyAdd)) {
        IRBuilder<> builder(call);
        SmallVector<Factor, 2> factors;
        for (unsigned position : {0, 2}) {
            Value* pointer = call->getArgOperand(position);
            for (unsigned index : arrays.reachOf(pointer).arrays)
                if (const Array& array = arrays.all()[index]; array.isShared)
                    factors.emplace_back(builder, arrays, array, pointer, call->getArgOperand(position + 1));
        }
        // A default SharedArray leads nowhere, and no factor fits in it.
        if (const Band band(target); factors.size() == 2)
            emitProduct(builder, factors[0], factors[1], band.emitFirstRow(builder, group), band);
        call->eraseFromParent();
    }
}

std::string declareTile(const Target& target) {
    const Band band(target);
    return formatv("  coopmat<float16_t, gl_ScopeSubgroup, {0}, {2}, gl_MatrixUseA> tileLeft;\n"
                   "  coopmat<float16_t, gl_ScopeSubgroup, {2}, {1}, gl_MatrixUseB> tileRight[{3}];\n"
                   "  coopmat<float, gl_ScopeSubgroup, {0}, {1}, gl_MatrixUseAccumulator> tileSums[{4}];\n",
                   band.rows, band.columns, band.depth, band.across, band.down * band.across);
}

} // namespace kiln::shader
