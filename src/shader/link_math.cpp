#include "ir/intrinsics.h"
#include "shader/floats.h"
#include "shader/primitives.h"
#include "support/llvm_errors.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>

asm(".pushsection .rodata.shader_library, \"a\"\n"
    ".balign 16\n"
    "kilnShaderLibraryBegin: .incbin \"" KILN_SHADER_LIBRARY "\"\n"
    "kilnShaderLibraryEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kilnShaderLibraryBegin[], kilnShaderLibraryEnd[];

using namespace llvm;

namespace kiln::shader {
namespace {

/// The approximate pow is left out because it is NaN for every negative base, rather than inexact.
bool hasApproximation(MathFunction function) {
    using enum MathFunction;
    return is_contained({Sin, Cos, Tan, Exp, Log, Log2, Log10}, function);
}

const FloatSupport& supportFor(uint64_t bytes, const Target& target) {
    return bytes == 4 ? target.floats : target.doubles;
}

/// The library function that does the instruction's work, if it needs one.
StringRef libraryName(const Instruction& instruction, const Target& target, const Flushing& flushing) {
    if (const auto* call = dyn_cast<MathCall>(&instruction))
        return mathName(call->function());
    const FloatSupport& support = supportFor(instruction.getType()->getPrimitiveSizeInBits() / 8, target);
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    const Intrinsic::ID id = intrinsic ? intrinsic->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (flushing.affects(instruction.getType()) && !(isa<FPMathOperator>(instruction) && instruction.hasApproxFunc())) {
        if (id == Intrinsic::fma)
            return "gradualFusedMultiplyAdd";
        if (id == Intrinsic::sqrt && flushing.mayChange(instruction))
            return "gradualSquareRoot";
        if (instruction.getOpcode() == Instruction::FDiv)
            return "gradualDivide";
    }
    if (id == Intrinsic::fma && !support.fusedMultiplyAdd && !instruction.hasApproxFunc())
        return "fusedMultiplyAdd";
    if (id == Intrinsic::sqrt && !support.exactDivision && !instruction.hasApproxFunc())
        return "squareRoot";
    if (instruction.getOpcode() == Instruction::FDiv && !support.exactDivision && !instruction.hasApproxFunc())
        return "divide";
    return {};
}

/// Answers the library's questions about the device, and gives its inner functions names that source can have.
void configure(Function& function, const Target& target, const Flushing& flushing) {
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
    for (const char* attribute : {"target-cpu", "target-features"})
        function.removeFnAttr(attribute);
    function.removeFnAttr(Attribute::NoInline);
    function.setDoesNotAccessMemory();
    function.setWillReturn();
    const unsigned bits = function.getReturnType()->getPrimitiveSizeInBits();
    if (function.getName().starts_with("_Z"))
        function.setName((function.arg_size() == 1 ? "exactRoot" : "exactQuotient") + Twine(bits));
    replaceEach<CallInst>(function, [&](IRBuilder<>& builder, CallInst& call) -> Value* {
        const StringRef name = calleeName(&call);
        if (name == "kilnDeviceError")
            return builder.getInt32(0);
        if (name == "kilnFlushes")
            return builder.getInt1(cast<ConstantInt>(call.getArgOperand(0))->equalsInt(4) ? flushing.floats
                                                                                          : flushing.doubles);
        if (name != "kilnFuses" && name != "kilnDividesExactly")
            return nullptr;
        const FloatSupport& support = supportFor(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue(), target);
        return builder.getInt1(name == "kilnFuses" ? support.fusedMultiplyAdd : support.exactDivision);
    });
    removeUnreachableBlocks(function);
    constexpr unsigned trivialSize = 12;
    if (function.getInstructionCount() <= trivialSize)
        function.addFnAttr(Attribute::AlwaysInline);
}

/// Only the functions that the module calls are parsed.
void linkLibrary(Function& entry, const Target& target, const Flushing& flushing) {
    Module& module = *entry.getParent();
    const StringRef bitcode(kilnShaderLibraryBegin, kilnShaderLibraryEnd - kilnShaderLibraryBegin);
    std::unique_ptr<Module> library = valueOrThrow(getLazyBitcodeModule({bitcode, "library"}, module.getContext()));
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
        throw InternalError("the shaders' math library could not be linked");
    for (Function& function : module)
        if (&function != &entry && !function.isDeclaration())
            configure(function, target, flushing);
}

Value* callLibrary(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> arguments) {
    Module& module = *builder.GetInsertBlock()->getModule();
    Type* type = arguments.front()->getType();
    const SmallVector<Type*, 3> types(arguments.size(), type);
    return builder.CreateCall(declarePure(module, name + (type->isFloatTy() ? "_f32" : "_f64"), type, types),
                              arguments);
}

} // namespace

bool linkMath(Function& entry, const Target& target, bool fast) {
    const Flushing flushing(target, fast);
    bool needsLibrary = false;
    const bool changed = replaceEach<Instruction>(entry, [&](IRBuilder<>& builder, Instruction& instruction) -> Value* {
        Type* type = instruction.getType();
        const StringRef name = type->isFloatingPointTy() ? libraryName(instruction, target, flushing) : "";
        if (name.empty())
            return nullptr;
        const SmallVector<Value*, 3> arguments(drop_end(instruction.operand_values(), isa<CallInst>(instruction)));
        auto* math = dyn_cast<MathCall>(&instruction);
        if (fast && math && type->isFloatTy() && hasApproximation(math->function()))
            return emitPrimitive(builder, type, "native_" + name + "($0)", arguments);
        needsLibrary = true;
        return callLibrary(builder, name, arguments);
    });
    if (needsLibrary)
        linkLibrary(entry, target, flushing);
    return changed;
}

bool linkGradualArithmetic(Function& entry, const Target& target, const Flushing& flushing) {
    // Decided first, because a call hides what is known of its result.
    DenseSet<const Instruction*> endangered;
    for (const Instruction& instruction : instructions(entry))
        if (is_contained({Instruction::FAdd, Instruction::FSub, Instruction::FMul}, instruction.getOpcode()) &&
            flushing.mayChange(instruction))
            endangered.insert(&instruction);
    if (endangered.empty())
        return false;
    replaceEach<BinaryOperator>(entry, [&](IRBuilder<>& builder, BinaryOperator& operation) -> Value* {
        if (!endangered.contains(&operation))
            return nullptr;
        Value* second = operation.getOperand(1);
        if (operation.getOpcode() == Instruction::FSub)
            second = builder.CreateFNeg(second);
        return callLibrary(builder, operation.getOpcode() == Instruction::FMul ? "gradualMultiply" : "gradualAdd",
                           {operation.getOperand(0), second});
    });
    linkLibrary(entry, target, flushing);
    return true;
}

} // namespace kiln::shader
