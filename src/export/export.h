#pragma once

#include "runtime/kernel.h"

namespace kiln {

/// A kernel for a host that has neither .NET nor Kiln.
struct Exported {
    /// An object file, PTX, SPIR-V or OpenCL C. It is right even if arrays overlap.
    std::string code;
    /// The half of a C header that launches it. The other half, which names the arguments, comes first and defines:
    ///
    ///   NAME_arguments
    ///   void NAME_pack(const NAME_arguments*, uint64_t slots[], uint64_t region_bytes[])
    std::string launcher;
};

/// `name` is a C identifier. The kernel has no heap and no groups.
Exported exportKernel(Kernel& kernel, llvm::StringRef name);

// One for each kind of target. `code` is what the target compiled.
Exported exportObject(std::string_view code, const Signature& signature, llvm::StringRef name);
Exported exportPtx(std::string_view code, const Signature& signature, llvm::StringRef name);
/// With the shader's source as the code.
Exported exportShader(std::string_view code, const Signature& signature, llvm::StringRef name);

} // namespace kiln
