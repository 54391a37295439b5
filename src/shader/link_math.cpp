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
StringRef libraryName(const Instruction& instruction, const Target& target) {
    if (const auto* call = dyn_cast<MathCall>(&instruction))
        return mathName(call->function());
    const FloatSupport& support = supportFor(instruction.getType()->getPrimitiveSizeInBits() / 8, target);
    const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
    const Intrinsic::ID id = intrinsic ? intrinsic->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (id == Intrinsic::fma && !support.fusedMultiplyAdd && !instruction.hasApproxFunc())
        return "fusedMultiplyAdd";
    if (id == Intrinsic::sqrt && !support.exactDivision && !instruction.hasApproxFunc())
        return "squareRoot";
    if (instruction.getOpcode() == Instruction::FDiv && !support.exactDivision && !instruction.hasApproxFunc())
        return "divide";
    return {};
}

/// Only the functions that the module calls are parsed.
void linkLibrary(Module& module) {
    const StringRef bitcode(kilnShaderLibraryBegin, kilnShaderLibraryEnd - kilnShaderLibraryBegin);
    std::unique_ptr<Module> library = valueOrThrow(getLazyBitcodeModule({bitcode, "library"}, module.getContext()));
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
        throw InternalError("the shaders' math library could not be linked");
}

/// Answers the library's questions about the device, and gives its inner functions names that source can have.
void configure(Function& function, const Target& target) {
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

} // namespace

bool linkMath(Function& entry, const Target& target, bool fast) {
    Module& module = *entry.getParent();
    bool needsLibrary = false;
    const bool changed = replaceEach<Instruction>(entry, [&](IRBuilder<>& builder, Instruction& instruction) -> Value* {
        Type* type = instruction.getType();
        const StringRef name = type->isFloatingPointTy() ? libraryName(instruction, target) : "";
        if (name.empty())
            return nullptr;
        const SmallVector<Value*, 3> arguments(drop_end(instruction.operand_values(), isa<CallInst>(instruction)));
        auto* math = dyn_cast<MathCall>(&instruction);
        if (fast && math && type->isFloatTy() && hasApproximation(math->function()))
            return emitPrimitive(builder, type, "native_" + name + "($0)", arguments);
        needsLibrary = true;
        const SmallVector<Type*, 3> types(arguments.size(), type);
        return builder.CreateCall(declarePure(module, name + (type->isFloatTy() ? "_f32" : "_f64"), type, types),
                                  arguments);
    });
    if (!needsLibrary)
        return changed;
    linkLibrary(module);
    for (Function& function : module)
        if (&function != &entry && !function.isDeclaration())
            configure(function, target);
    return true;
}

} // namespace kiln::shader
