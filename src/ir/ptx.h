#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// `call {i32, float} @kiln.ptx.N(i32 %input, ptr readonly %address)`: inline PTX, which only the CUDA back end meets.
///
/// The call is convergent. Its text, in the syntax of LLVM's inline assembly, numbers the results and then the inputs.
/// It gives nothing, one value, or a struct of several. A pointer that is not `readonly` is read and written.
class PtxCall : public llvm::CallInst {
public:
    /// Without effects, it only reads through its pointers.
    static PtxCall* create(llvm::IRBuilderBase& builder, llvm::StringRef text, bool hasEffects,
                           llvm::ArrayRef<llvm::Type*> results, llvm::ArrayRef<llvm::Value*> inputs);

    llvm::StringRef text() const;
    bool writesThrough(const llvm::Use& input) const;

    static bool classof(const llvm::Value* value);
};

/// `call i32 @kiln.architecture()`, pure: the compute capability, which the CUDA back end puts in first of all.
inline constexpr const char* architectureName = "kiln.architecture";

} // namespace kiln
