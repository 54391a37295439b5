#include "export/export.h"

#include "backends/vulkan/spirv.h"
#include "support/error.h"

namespace kiln {

Exported exportKernel(Kernel& kernel, llvm::StringRef name) {
    const std::string code = kernel.code(/*mayOverlap=*/true);
    switch (kernel.options().deviceKind) {
    case DeviceKind::Cpu: return exportObject(code, kernel.signature(), name);
    case DeviceKind::Cuda: return exportPtx(code, kernel.signature(), name);
    case DeviceKind::OpenCL: return exportShader(code, kernel.signature(), name);
    default: break;
    }
#ifdef KILN_SHADER_DEVICES
    Exported shader = exportShader(code, kernel.signature(), name);
    shader.code = vulkan::compileToSpirv(shader.code);
    return shader;
#else
    throw ArgumentError("This build of Kiln has no compiler for SPIR-V.");
#endif
}

} // namespace kiln
