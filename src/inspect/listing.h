#pragma once

#include "ir/source_lines.h"

#include <vector>

namespace kiln {

/// Code as text, cut wherever it goes on to another of the user's lines.
struct Listing {
    struct Part {
        /// Has no line where that is unknown.
        SourceLine source;
        std::string text;
    };
    /// A file name, whose extension tells the language.
    std::string name;
    std::vector<Part> parts;
};

Listing listFunction(llvm::StringRef name, const llvm::Function& function);

/// Reads the lines from `.file` and `.loc` directives, as assembly and PTX have them, or from the comments of
/// `lineComment`, and leaves out what only a debugger reads.
Listing listCode(llvm::StringRef name, llvm::StringRef code);

} // namespace kiln
