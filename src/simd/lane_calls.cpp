#include "simd/lane_calls.h"

#include "ir/intrinsics.h"

using namespace llvm;

namespace kiln {
namespace {

StringRef nameOf(LaneQuery query) {
    constexpr std::array names = {"kiln.lane", "kiln.any", "kiln.all", "kiln.below"};
    return names.at(static_cast<size_t>(query));
}

} // namespace

CallInst* createQuery(IRBuilderBase& builder, LaneQuery query, Value* operand) {
    Module& module = *builder.GetInsertBlock()->getModule();
    if (query == LaneQuery::Lane)
        return builder.CreateCall(declarePure(module, nameOf(query), builder.getInt64Ty(), {}));
    return builder.CreateCall(declarePure(module, nameOf(query), builder.getInt1Ty(), operand->getType()), operand);
}

bool isQuery(const Value* value, LaneQuery query) {
    return calleeName(value) == nameOf(query);
}

} // namespace kiln
