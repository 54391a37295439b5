#pragma once

#include "shader/target.h"

#include <llvm/IR/IRBuilder.h>

namespace kiln::shader {

/// An integer in memory that a shader can name, and the bits of it that an access wants.
struct Cell {
    enum class Space : uint8_t { Private, Shared, Global };

    Space space;
    /// A primitive's text for the integer, in which $0 is `address`: a pointer, or the index in an array.
    std::string place;
    llvm::Value* address;
    llvm::IntegerType* type;
    llvm::IntegerType* partType;
    /// The part's lowest bit, of the cell's type.
    llvm::Value* shift;

    bool isWhole() const { return partType == type; }
};

/// Emits the accesses to cells in front of one instruction. Values have the cell's partType.
class CellAccess {
public:
    CellAccess(llvm::IRBuilderBase& builder, const Target& target) : builder_(builder), target_(target) {}

    llvm::Value* load(const Cell& cell, bool atomic);

    /// The other bits of the cell stay, even if other items write them meanwhile.
    void store(const Cell& cell, llvm::Value* part, bool atomic);

    /// These two are relaxed, and give the original value. The operand of an update may be a float.
    llvm::Value* update(const Cell& cell, llvm::AtomicRMWInst::BinOp operation, llvm::Value* operand);
    llvm::Value* compareExchange(const Cell& cell, llvm::Value* expected, llvm::Value* replacement);

private:
    using Change = llvm::function_ref<llvm::Value*(llvm::Value* part)>;

    llvm::Value* read(const Cell& cell, bool atomic);
    llvm::Value* atomically(const Cell& cell, llvm::StringRef name, llvm::ArrayRef<llvm::Value*> operands);
    llvm::Value* extract(const Cell& cell, llvm::Value* whole);
    llvm::Value* spread(const Cell& cell, llvm::Value* part);
    llvm::Value* otherBits(const Cell& cell);
    llvm::Value* change(const Cell& cell, Change changed);
    llvm::Value* addFloat(const Cell& cell, llvm::Value* addend, Change added);

    llvm::IRBuilderBase& builder_;
    const Target& target_;
};

} // namespace kiln::shader
