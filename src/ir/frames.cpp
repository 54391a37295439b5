#include "ir/frames.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace kiln {

// A subprogram's line is its method's handle. A location's line is its IL offset plus one, as 0 means unknown.

FrameTable::FrameTable(Module& module)
    : builder_(module), unit_(builder_.createCompileUnit(dwarf::DW_LANG_C, builder_.createFile("il", ""), "kiln", true,
                                                         "", 0, "", DICompileUnit::LineTablesOnly)) {
    module.addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
}

void FrameTable::describe(Function& function, int32_t method) {
    DISubroutineType* type = builder_.createSubroutineType(builder_.getOrCreateTypeArray({}));
    function.setSubprogram(builder_.createFunction(unit_, function.getName(), "", unit_->getFile(), method, type, 0,
                                                   DINode::FlagZero, DISubprogram::SPFlagDefinition));
}

DebugLoc FrameTable::location(Function& function, uint32_t offset) {
    return DILocation::get(function.getContext(), offset + 1, 0, function.getSubprogram());
}

/// A call of `function` on a shortest chain from a function that nothing calls.
static const Instruction* nearestCall(const Function& function) {
    // Each entry is a function, and the call of `function` that the search went through to reach it.
    SmallVector<std::pair<const Function*, const Instruction*>> queue = {{&function, nullptr}};
    SmallPtrSet<const Function*, 8> seen = {&function};
    for (size_t i = 0; i < queue.size(); i++) {
        auto [callee, first] = queue[i];
        if (callee->use_empty())
            return first;
        for (const User* user : callee->users())
            if (const auto* call = dyn_cast<Instruction>(user); call && seen.insert(call->getFunction()).second)
                queue.emplace_back(call->getFunction(), first ? first : call);
    }
    return nullptr;
}

std::vector<Frame> framesOf(const Instruction& instruction) {
    std::vector<Frame> frames;
    for (const Instruction* step = &instruction; step; step = nearestCall(*step->getFunction()))
        for (const DILocation* at = step->getDebugLoc(); at; at = at->getInlinedAt())
            if (unsigned method = at->getScope()->getSubprogram()->getLine())
                frames.push_back({static_cast<int32_t>(method), std::max(at->getLine(), 1U) - 1});
    return frames;
}

} // namespace kiln
