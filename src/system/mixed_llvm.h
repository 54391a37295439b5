#pragma once

#include <string>

namespace kiln {

/// Throws a DeviceError if the driver in the loaded `library` compiles with an LLVM that is mixed with another.
///
/// Drivers bring their own versions, and the dynamic linker binds some symbols of a later one to an earlier one: unique
/// symbols always, and any that the earlier driver has made global, as PoCL does with Clang's. The later driver starts,
/// and then ends the process when it compiles a kernel. The earlier one is unharmed.
void refuseMixedLlvm(const std::string& id, const char* library);

} // namespace kiln
