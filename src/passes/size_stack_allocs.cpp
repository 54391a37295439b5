#include "passes/size_stack_allocs.h"

#include "ir/markers.h"

#include <llvm/Analysis/LazyValueInfo.h>

using namespace llvm;

namespace kiln {

bool sizeStackAllocs(Function& item, FunctionAnalysisManager& analyses, uint32_t limit) {
    auto calls = findMarkers(item, Marker::StackAlloc);
    for (auto [call, number] : calls) {
        Value* size = call->getArgOperand(0);
        ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(item);
        ConstantRange range =
            analyses.getResult<LazyValueAnalysis>(item)
                .getConstantRange(size, call, false)
                .intersectWith(evolution.getUnsignedRange(evolution.getSCEV(size)), ConstantRange::Unsigned);
        uint64_t bytes = alignTo(std::max<uint64_t>(range.getUnsignedMax().getLimitedValue(limit), 1), 8);

        Type* type = ArrayType::get(Type::getInt8Ty(item.getContext()), bytes);
        call->replaceAllUsesWith(new AllocaInst(type, 0, nullptr, Align(8), "", item.getEntryBlock().begin()));
        call->eraseFromParent();
    }
    return !calls.empty();
}

} // namespace kiln
