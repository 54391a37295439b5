#include "ir/source_lines.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace kiln {
namespace {

class LineTable {
public:
    LineTable(Module& module, DICompileUnit::DebugEmissionKind kind, StringRef path)
        : builder_(module),
          unit_(builder_.createCompileUnit(dwarf::DW_LANG_C, file(path), "kiln", true, "", 0, "", kind)) {}
    LineTable(const LineTable&) = delete;
    ~LineTable() { builder_.finalize(); }

    DISubprogram* method(StringRef name, StringRef path, unsigned line) {
        DISubroutineType* type = builder_.createSubroutineType(builder_.getOrCreateTypeArray({}));
        return builder_.createFunction(unit_, name, "", file(path), line, type, line, DINode::FlagZero,
                                       DISubprogram::SPFlagDefinition);
    }

    DILocation* location(DISubprogram* method, StringRef path, unsigned line) {
        return DILocation::get(method->getContext(), line, 0, builder_.createLexicalBlockFile(method, file(path)));
    }

private:
    DIFile* file(StringRef path) { return builder_.createFile(path, ""); }

    DIBuilder builder_;
    DICompileUnit* unit_;
};

using Placed = std::vector<std::pair<Instruction*, const SourceLine*>>;

} // namespace

void keepSourceLines(Module& module, function_ref<std::optional<SourceLine>(const Frame&)> find) {
    std::map<Frame, std::optional<SourceLine>> known;
    auto lineOf = [&](const Instruction& instruction) -> const SourceLine* {
        for (const Frame& frame : framesOf(instruction)) {
            auto [entry, isNew] = known.try_emplace(frame);
            if (isNew)
                entry->second = find(frame);
            if (entry->second)
                return &*entry->second;
        }
        return nullptr;
    };
    Placed placed;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (const SourceLine* line = instruction.getDebugLoc() ? lineOf(instruction) : nullptr)
                placed.emplace_back(&instruction, line);
    StripDebugInfo(module);

    LineTable table(module, DICompileUnit::LineTablesOnly, "kernel");
    std::map<std::pair<StringRef, StringRef>, DISubprogram*> methods;
    for (auto [instruction, line] : placed) {
        DISubprogram*& method = methods[{line->method, line->path}];
        if (!method)
            method = table.method(line->method, line->path, 0);
        // LLVM gives line 0 to what it merges from several lines.
        instruction->setDebugLoc(DILocation::get(module.getContext(), std::max(line->line, 1U), 0, method));
    }
}

std::optional<SourceLine> sourceLineOf(const Instruction& instruction) {
    for (const DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
        if (at->getLine() != 0)
            return SourceLine{at->getScope()->getSubprogram()->getName().str(), at->getFilename().str(),
                              at->getFilename().empty() ? 0 : at->getLine()};
    return std::nullopt;
}

std::string lineComment(const Instruction& instruction) {
    std::optional<SourceLine> at = sourceLineOf(instruction);
    if (!at || at->line == 0)
        return "";
    std::ranges::replace_if(at->path, [](unsigned char c) { return c < ' '; }, '?');
    return formatv("{0}{1}:{2}\n", lineCommentStart, at->path, at->line);
}

void attachLineTables(Module& module) {
    if (module.debug_compile_units().empty())
        return;
    std::set<SourceLine> lines;
    Placed placed;
    for (Function& function : module)
        for (Instruction& instruction : instructions(function))
            if (std::optional<SourceLine> line = sourceLineOf(instruction); line && line->line != 0)
                placed.emplace_back(&instruction, &*lines.insert(std::move(*line)).first);
    StripDebugInfo(module);
    if (placed.empty())
        return;

    // With more than directives, PTX would ask the driver for unoptimised code.
    const bool isPtx = module.getTargetTriple().isNVPTX();
    LineTable table(module, isPtx ? DICompileUnit::DebugDirectivesOnly : DICompileUnit::LineTablesOnly,
                    placed.front().second->path);
    for (auto [instruction, line] : placed) {
        Function& function = *instruction->getFunction();
        if (!function.getSubprogram())
            function.setSubprogram(table.method(function.getName(), line->path, line->line));
        instruction->setDebugLoc(table.location(function.getSubprogram(), line->path, line->line));
    }
    // What Kiln itself added, such as the loop over the items, continues the line before it.
    for (Function& function : module) {
        DISubprogram* method = function.getSubprogram();
        DebugLoc last = method ? DILocation::get(module.getContext(), method->getLine(), 0, method) : nullptr;
        for (Instruction& instruction : instructions(function)) {
            if (instruction.getDebugLoc())
                last = instruction.getDebugLoc();
            else
                instruction.setDebugLoc(last);
        }
    }
}

} // namespace kiln
