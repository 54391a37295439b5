#include "passes/fold_byte_functions.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr unsigned byteValues = 256;
/// These bound the compile time.
constexpr size_t maxSteps = 96, maxTables = 64;

/// The instructions that compute a value from `byte` and constants, each after its operands.
struct ByteFunction {
    Value* byte = nullptr;
    SmallSetVector<Instruction*, 4> steps;
};

bool isFoldable(const Instruction& step) {
    if (const auto* load = dyn_cast<LoadInst>(&step))
        return load->isSimple() && isa<GlobalVariable>(getUnderlyingObject(load->getPointerOperand()));
    // The host's library would evaluate other functions, and may round differently from the device's.
    if (const auto* call = dyn_cast<IntrinsicInst>(&step))
        return !call->getType()->isFPOrFPVectorTy() ||
               is_contained({Intrinsic::fma, Intrinsic::sqrt, Intrinsic::fabs, Intrinsic::minimum, Intrinsic::maximum,
                             Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc, Intrinsic::roundeven},
                            call->getIntrinsicID());
    return isa<CastInst, BinaryOperator, UnaryOperator, CmpInst, SelectInst, GetElementPtrInst>(step);
}

/// The bits of the result for one value of the byte, unless that is no number.
std::optional<uint64_t> evaluate(const ByteFunction& function, unsigned input) {
    SmallDenseMap<Value*, Constant*, 32> values = {{function.byte, ConstantInt::get(function.byte->getType(), input)}};
    Constant* result = nullptr;
    for (Instruction* step : function.steps) {
        SmallVector<Constant*, 4> operands;
        for (Value* operand : step->operands())
            operands.push_back(values.lookup_or(operand, dyn_cast<Constant>(operand)));
        result = values[step] = ConstantFoldInstOperands(step, operands, step->getDataLayout());
        if (!result)
            return std::nullopt;
    }
    if (const auto* real = dyn_cast<ConstantFP>(result))
        return real->getValue().bitcastToAPInt().getZExtValue();
    const auto* integer = dyn_cast<ConstantInt>(result);
    return integer ? std::optional(integer->getZExtValue()) : std::nullopt;
}

class Folder {
public:
    explicit Folder(Function& function) {
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
            for (Instruction& instruction : *block)
                if (std::optional<ByteFunction> found = functionOf(instruction))
                    functions_.insert({&instruction, std::move(*found)});
    }

    bool run() {
        // All is evaluated before anything is replaced, as the functions share steps.
        SmallVector<std::pair<Instruction*, Value*>> replacements;
        for (const auto& [result, function] : functions_)
            if (Value* simpler = isResult(*result) ? simplify(*result, function) : nullptr)
                replacements.emplace_back(result, simpler);
        SmallVector<WeakTrackingVH> unused;
        for (const auto& [result, simpler] : replacements) {
            result->replaceAllUsesWith(simpler);
            unused.emplace_back(result);
        }
        RecursivelyDeleteTriviallyDeadInstructionsPermissive(unused);
        return !replacements.empty();
    }

private:
    std::optional<ByteFunction> functionOf(Instruction& instruction) const {
        if (!isFoldable(instruction))
            return std::nullopt;
        ByteFunction function;
        for (Value* operand : instruction.operands()) {
            if (isa<Constant>(operand))
                continue;
            const auto* earlier = functions_.find(dyn_cast<Instruction>(operand));
            const bool isDerived = earlier != functions_.end();
            Value* byte = isDerived ? earlier->second.byte : operand;
            if (!byte->getType()->isIntegerTy(8) || (function.byte && function.byte != byte))
                return std::nullopt;
            function.byte = byte;
            if (isDerived)
                function.steps.insert_range(earlier->second.steps);
        }
        function.steps.insert(&instruction);
        return function.byte && function.steps.size() <= maxSteps ? std::optional(std::move(function)) : std::nullopt;
    }

    /// Whether this is where the work on the byte ends, in a value that a table can hold.
    bool isResult(Instruction& step) const {
        return is_contained({8U, 16U, 32U}, step.getType()->getPrimitiveSizeInBits()) &&
               !step.getType()->isVectorTy() && !step.use_empty() &&
               none_of(step.users(), [&](User* user) { return functions_.contains(cast<Instruction>(user)); });
    }

    Value* simplify(Instruction& result, const ByteFunction& function) {
        const bool usesFloats =
            any_of(function.steps, [](Value* step) { return step->getType()->isFloatingPointTy(); });
        const bool looksUp = any_of(drop_end(function.steps), IsaPred<LoadInst>);
        if (!usesFloats)
            return nullptr;
        IRBuilder<> builder(&result);
        if (result.getType()->isIntegerTy() &&
            all_of(seq(byteValues), [&](unsigned input) { return evaluate(function, input) == input; }))
            return builder.CreateZExt(function.byte, result.getType());
        GlobalVariable* table = looksUp && tried_++ < maxTables ? tabulate(result, function) : nullptr;
        if (!table)
            return nullptr;
        Value* index = builder.CreateZExt(builder.CreateFreeze(function.byte), builder.getInt64Ty());
        return builder.CreateLoad(result.getType(), builder.CreateInBoundsGEP(result.getType(), table, index));
    }

    GlobalVariable* tabulate(Instruction& result, const ByteFunction& function) {
        std::string bytes;
        for (const unsigned input : seq(byteValues)) {
            const std::optional<uint64_t> bits = evaluate(function, input);
            if (!bits)
                return nullptr;
            for (unsigned shift = 0; shift < result.getType()->getPrimitiveSizeInBits(); shift += 8)
                bytes.push_back(static_cast<char>(*bits >> shift));
        }
        Constant* contents = ConstantDataArray::getString(result.getContext(), bytes, /*AddNull=*/false);
        GlobalVariable*& table = tables_[contents];
        if (!table) {
            table = new GlobalVariable(*result.getModule(), contents->getType(), /*isConstant=*/true,
                                       GlobalValue::PrivateLinkage, contents, "table");
            table->setAlignment(Align(8));
        }
        return table;
    }

    MapVector<Instruction*, ByteFunction> functions_;
    DenseMap<Constant*, GlobalVariable*> tables_;
    size_t tried_ = 0;
};

} // namespace

bool foldByteFunctions(Function& function, FunctionAnalysisManager& /*analyses*/) {
    return Folder(function).run();
}

} // namespace kiln
