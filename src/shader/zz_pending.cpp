#include "shader/shader.h"
#include "support/error.h"

namespace kiln::shader {

CompiledKernel compileKernel(llvm::Module&, const Signature&, const Options&, const Target&, Dump&) {
    throw CompileError("This build of Kiln has no shader printer yet.");
}

} // namespace kiln::shader
