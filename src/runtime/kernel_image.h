#pragma once

#include "runtime/kernel.h"

/// A kernel as a program carries it from its build: the front end's result, and code for the common devices of one
/// kind. Any other device of that kind runs the back end at the first launch, as do launches whose regions overlap.
namespace kiln {

std::string saveKernel(const Kernel& kernel, Device& device, const kiln_request& request);

/// Puts the digests of Kiln's build and of the contents in front of them.
std::string sealImage(std::string_view contents);

/// Throws a CompileError if another build of Kiln saved the image, or if it is damaged.
std::unique_ptr<Kernel> loadKernel(std::string_view image, Device& device, const kiln_request& request);

} // namespace kiln
