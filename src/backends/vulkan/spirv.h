#pragma once

#include <string>

namespace kiln::vulkan {

/// Throws a DeviceError if glslang is missing. It does not load it.
void requireSpirvCompiler();

/// Compiles a compute shader for Vulkan 1.2 with glslang, which is loaded on first use. Returns the module's bytes.
std::string compileToSpirv(const std::string& glsl);

} // namespace kiln::vulkan
