#pragma once

#include "backends/cpu/host.h"
#include "support/dump.h"

#include <llvm/Target/TargetMachine.h>

namespace kiln {

/// The processor of the host's architecture that LLVM knows by `name`. Throws an ArgumentError if there is none.
Processor processorNamed(llvm::StringRef name);

/// Each compile needs its own, as they are not thread-safe.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Processor& processor);

/// Gives the module and the functions that it now has to `target`.
void retarget(llvm::Module& module, const llvm::TargetMachine& target);

/// Generates a relocatable object file, and dumps the assembly. The module is used up.
std::string emitObject(llvm::Module& module, llvm::TargetMachine& target, Dump& dump);

} // namespace kiln
