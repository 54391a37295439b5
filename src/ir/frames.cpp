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

std::vector<Frame> framesOf(const Instruction& instruction) {
    std::vector<Frame> frames;
    for (const DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
        if (unsigned method = at->getScope()->getSubprogram()->getLine())
            frames.push_back({static_cast<int32_t>(method), std::max(at->getLine(), 1U) - 1});
    return frames;
}

} // namespace kiln
