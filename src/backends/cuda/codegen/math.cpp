#include "backends/cuda/codegen/math.h"

#include "ir/intrinsics.h"
#include "support/llvm_errors.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Linker/Linker.h>

asm(".pushsection .rodata.libdevice, \"a\"\n"
    ".balign 16\n"
    "kilnLibdeviceBegin: .incbin \"" KILN_LIBDEVICE "\"\n"
    "kilnLibdeviceEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kilnLibdeviceBegin[], kilnLibdeviceEnd[];

using namespace llvm;

namespace kiln::cuda {
namespace {

/// NVIDIA documents 4 ULP for the float versions of these, and at most 3 for all else.
bool needsDouble(MathFunction function) {
    using enum MathFunction;
    return is_contained({Tan, Acosh, Pow}, function);
}

/// The approximate pow is left out because it is NaN for every negative base, rather than inexact.
bool hasApproximation(MathFunction function) {
    using enum MathFunction;
    return is_contained({Sin, Cos, Tan, Tanh, Exp, Log, Log2, Log10}, function);
}

void callLibdevice(MathCall& call, bool fast) {
    IRBuilder<> builder(&call);
    MathFunction function = call.function();
    Type* type = !fast && needsDouble(function) ? builder.getDoubleTy() : call.getType();
    bool single = type->isFloatTy();
    std::string name = formatv("__nv_{0}{1}{2}", fast && single && hasApproximation(function) ? "fast_" : "",
                               mathName(function), single ? "f" : "");

    SmallVector<Value*, 2> arguments;
    for (Value* argument : call.args())
        arguments.push_back(builder.CreateFPExt(argument, type));
    auto* signature = FunctionType::get(type, SmallVector<Type*, 2>(arguments.size(), type), false);
    Value* result = builder.CreateCall(call.getModule()->getOrInsertFunction(name, signature), arguments);
    call.replaceAllUsesWith(builder.CreateFPTrunc(result, call.getType()));
    call.eraseFromParent();
}

/// Only the functions that the module calls are parsed.
void linkLibdevice(Module& module) {
    MemoryBufferRef bitcode(StringRef(kilnLibdeviceBegin, kilnLibdeviceEnd - kilnLibdeviceBegin), "libdevice");
    std::unique_ptr<Module> library = valueOrThrow(getLazyBitcodeModule(bitcode, module.getContext()));
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());
    auto makeInternal = [](Module& linked, const StringSet<>& names) {
        for (StringRef name : names.keys())
            if (GlobalValue* value = linked.getNamedValue(name); value && !value->isDeclaration())
                value->setLinkage(GlobalValue::InternalLinkage);
    };
    if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded, makeInternal))
        throw InternalError("libdevice could not be linked");
}

/// libdevice asks for its configuration by calling `__nvvm_reflect("NAME")`.
void configureLibdevice(Module& module, bool fast, unsigned architecture) {
    Function* reflect = module.getFunction("__nvvm_reflect");
    if (!reflect)
        return;
    for (User* user : make_early_inc_range(reflect->users())) {
        auto* call = cast<CallInst>(user);
        StringRef name;
        getConstantStringInfo(call->getArgOperand(0), name);
        unsigned answer = 0;
        if (name == "__CUDA_ARCH")
            answer = 10 * architecture;
        else if (name == "__CUDA_PREC_SQRT")
            answer = !fast;
        else if (name != "__CUDA_FTZ")
            throw InternalError("libdevice has the unknown setting " + name.str());
        call->replaceAllUsesWith(ConstantInt::get(call->getType(), answer));
        call->eraseFromParent();
    }
}

Intrinsic::ID hardwareConversion(bool fromFloat, bool wide, bool isSigned) {
    using namespace Intrinsic;
    if (fromFloat)
        return wide ? (isSigned ? nvvm_f2ll_rz : nvvm_f2ull_rz) : (isSigned ? nvvm_f2i_rz : nvvm_f2ui_rz);
    return wide ? (isSigned ? nvvm_d2ll_rz : nvvm_d2ull_rz) : (isSigned ? nvvm_d2i_rz : nvvm_d2ui_rz);
}

} // namespace

bool hasMathLibrary() {
    return kilnLibdeviceEnd - kilnLibdeviceBegin > 0;
}

void linkMath(Module& module, bool fast, unsigned architecture) {
    SmallVector<MathCall*> calls;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (auto* call = dyn_cast<MathCall>(&instruction))
                calls.push_back(call);
    if (calls.empty())
        return;
    for (MathCall* call : calls)
        callLibdevice(*call, fast);
    linkLibdevice(module);
    configureLibdevice(module, fast, architecture);
}

bool lowerSaturatingConversions(Function& function) {
    bool changed = false;
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
        auto* call = dyn_cast<IntrinsicInst>(&instruction);
        if (!call || !is_contained({Intrinsic::fptosi_sat, Intrinsic::fptoui_sat}, call->getIntrinsicID()))
            continue;
        bool wide = call->getType()->isIntegerTy(64);
        if (!wide && !call->getType()->isIntegerTy(32))
            continue;
        IRBuilder<> builder(call);
        Value* value = call->getArgOperand(0);
        bool fromFloat = value->getType()->isFloatTy();
        bool isSigned = call->getIntrinsicID() == Intrinsic::fptosi_sat;
        Value* result = builder.CreateIntrinsic(hardwareConversion(fromFloat, wide, isSigned), {value});
        // Only float to 32 bits turns NaN into zero.
        if (wide || !fromFloat)
            result = builder.CreateSelect(builder.CreateFCmpUNO(value, value), Constant::getNullValue(call->getType()),
                                          result);
        call->replaceAllUsesWith(result);
        call->eraseFromParent();
        changed = true;
    }
    return changed;
}

} // namespace kiln::cuda
