#include "backends/cuda/rejected_ptx.h"

#include "support/error.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace kiln::cuda {

void refuseIfInline(StringRef ptx, StringRef log) {
    if (!ptx.contains("begin inline asm"))
        return;
    SmallVector<StringRef, 0> lines;
    ptx.split(lines, '\n');
    std::string quoted;
    size_t line = 0;
    if (StringRef number = log.split("line ").second; !number.consumeInteger(10, line) && line - 1 < lines.size())
        quoted = ("\n    in: " + lines[line - 1].trim()).str();
    throw CompileError(
        formatv("This kernel cannot run on cuda.\n\nThe driver rejects its inline PTX: {0}{1}\n"
                "  Write PTX 7.0 for the target that Ptx.Architecture gives. KILN_DUMP shows the whole text.",
                log.trim(), quoted));
}

} // namespace kiln::cuda
