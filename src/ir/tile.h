#pragma once

#include <llvm/IR/IRBuilder.h>

/// What a MatrixTile asks of Vulkan's cooperative matrices. Only the GLSL printer meets these calls.
///
/// Each run of tileSize items of a group holds a square of that side, and each item tileSize of its float sums. They
/// live in ordinary values, and pass through the device's matrices for each product: Put, MultiplyAdd, Take.
namespace kiln {

inline constexpr uint32_t tileSize = 32;
/// The inner index of one product.
inline constexpr uint32_t tileDepth = 16;

enum class TileOperation : uint8_t {
    /// `i1 ()`, pure: a constant to the back end. If it is false, none of the others may run.
    AreOffered,
    /// `i1 ()`, pure: whether the driver gives each element to just one item. If not, only Row and Column may run.
    AreDealtEvenly,
    /// `i32 (i32 %index)`, pure: where the item's sum of that index lies in the tile.
    Row,
    Column,
    /// `void (i32 %index, float %sum)`
    Put,
    /// `float (i32 %index)`
    Take,
    /// `void (ptr %left, i32 %leftStride, ptr %right, i32 %rightStride)`, by all lanes of a subgroup with the same
    /// arguments. The factors are row-major halves in shared memory. Their rows start at multiples of 16 bytes, and the
    /// strides count elements and are not negative.
    MultiplyAdd,
};

class TileCall : public llvm::CallInst {
public:
    static TileCall* create(llvm::IRBuilderBase& builder, TileOperation operation,
                            llvm::ArrayRef<llvm::Value*> arguments);

    TileOperation operation() const;

    static bool classof(const llvm::Value* value);
};

llvm::SmallVector<TileCall*> findTileCalls(llvm::Function& function, TileOperation operation);

} // namespace kiln
