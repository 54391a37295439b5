#include "export/export.h"

#include "support/error.h"

namespace kiln {

Exported exportKernel(Kernel& kernel, const Device& target, llvm::StringRef name) {
    const std::string code = kernel.code(/*mayOverlap=*/true);
    switch (kernel.options().deviceKind) {
    case DeviceKind::Cpu: return exportObject(code, kernel.signature(), name);
    case DeviceKind::Cuda: return exportPtx(code, kernel.signature(), name);
    default: throw ArgumentError(std::string("Kernels cannot be exported for ") + target.info().id + ".");
    }
}

} // namespace kiln
