#pragma once

#include "import/intrinsics.h"

/// What the kernels in dotnet/Kiln/Queries need of the compiler.
namespace kiln::import {

Expansion expandElementIndex(const IntrinsicCall& call);
Expansion expandRelaxed(const IntrinsicCall& call);

} // namespace kiln::import
