#include "system/gpu_nodes.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kiln {

bool hasGpuNodes() {
    // Linux's own drivers; those of NVIDIA, Tegra, ROCm and WSL; and those of Arm, Qualcomm, Vivante and Imagination.
    constexpr std::array prefixes = {"dri", "nvidia", "nvgpu", "nvhost",  "kfd",
                                     "dxg", "mali",   "kgsl",  "galcore", "pvr"};
    std::error_code error;
    for (llvm::sys::fs::directory_iterator file("/dev", error), end; !error && file != end; file.increment(error)) {
        const llvm::StringRef name = llvm::sys::path::filename(file->path());
        if (llvm::any_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); }))
            return true;
    }
    // A folder that cannot be listed may still hold one.
    return static_cast<bool>(error);
}

} // namespace kiln
