#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace kiln {

/// The most 64-bit words that a failed check can hand to the host.
inline constexpr unsigned maxFaultWords = 24;

/// `call void (i1, i32, ...) @kiln.check(i1 %ok, i32 %site, i64 %word...)`
///
/// If `ok` is false the item ends here, and the launch fails with a Fault that holds the item's indices, the site and
/// the words, from which the host builds the exception. The item's earlier stores stay; other items may stop anywhere.
/// The site is nearly always a constant; `ok` is the constant false for an unconditional throw. A bounds check is
/// `icmp ult %index, %length` (or what InstCombine made of it) on i32 or i64, and C# arithmetic wraps.
/// Exceptions that the kernel catches are ordinary branches instead.
class CheckCall : public llvm::CallInst {
public:
    static CheckCall* create(llvm::IRBuilderBase& builder, llvm::Value* ok, llvm::Value* site,
                             llvm::ArrayRef<llvm::Value*> words = {});

    llvm::Value* ok() const { return getArgOperand(0); }
    llvm::Value* site() const { return getArgOperand(1); }
    auto words() const { return llvm::drop_begin(args(), 2); }

    static bool classof(const llvm::Value* value);
};

/// The functions of Math and MathF that no instruction gives exactly. Their special values are those of C99.
enum class MathFunction {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Sinh,
    Cosh,
    Tanh,
    Asinh,
    Acosh,
    Atanh,
    Exp,
    Log,
    Log2,
    Log10,
    Pow,
    Cbrt,
    /// C#'s `%`, which must be exact.
    Fmod,
};

/// C's name for the double version.
llvm::StringRef mathName(MathFunction function);
std::optional<MathFunction> mathFunctionNamed(llvm::StringRef name);

/// `call float @kiln.math.sin.f32(float %x)`, pure and speculatable.
///
/// These are not LLVM's intrinsics, because it would fold those with the host's library and give other bits.
class MathCall : public llvm::CallInst {
public:
    static MathCall* create(llvm::IRBuilderBase& builder, MathFunction function,
                            llvm::ArrayRef<llvm::Value*> arguments);

    MathFunction function() const;

    static bool classof(const llvm::Value* value);
};

/// `call i32 @kiln.worker()`, pure: a number that no other item of the launch has while this one runs. Back ends keep
/// these numbers small and reuse them, since each has an arena; see ir/heap.h.
inline constexpr const char* workerName = "kiln.worker";

/// The name of the function that `value` calls directly, or an empty string.
llvm::StringRef calleeName(const llvm::Value* value);

/// Declares a function with no effects, which LLVM may share, move and remove.
llvm::Function* declarePure(llvm::Module& module, const llvm::Twine& name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Type*> parameters);

/// Declares a function that may end the item, so that LLVM moves no memory access of the kernel ahead of it.
llvm::Function* declareExit(llvm::Module& module, llvm::StringRef name, llvm::FunctionType* type);

} // namespace kiln
