#pragma once

#include "ir/frames.h"

#include <optional>
#include <string>

/// Carries the user's lines from the front end to the code, in compiles that are inspected or profiled.
///
/// Between keepSourceLines and attachLineTables, instructions have locations and functions have no subprogram. LLVM
/// then asks nothing of a pass that makes, copies or merges functions, and no pass needs to know.
namespace kiln {

struct SourceLine {
    std::string method;
    /// Empty, like the line, without a PDB.
    std::string path;
    uint32_t line = 0;

    auto operator<=>(const SourceLine&) const = default;
};

/// Replaces each instruction's frames by the innermost one that `find` knows, which is the user's.
void keepSourceLines(llvm::Module& module, llvm::function_ref<std::optional<SourceLine>(const Frame&)> find);

std::optional<SourceLine> sourceLineOf(const llvm::Instruction& instruction);

inline constexpr const char* lineCommentStart = "// at ";

/// For source code in a language like C: a line `// at PATH:LINE`, or nothing if the instruction has none.
std::string lineComment(const llvm::Instruction& instruction);

/// Makes the lines valid debug information, just before code is generated. Does nothing to a module without them.
void attachLineTables(llvm::Module& module);

} // namespace kiln
