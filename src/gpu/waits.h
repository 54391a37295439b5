#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// Ends each loop that may wait for another item through atomic loads once the launch has failed, since that item may
/// be the one that did.
///
///   while (load flag == 0) {}   =>   while (load flag == 0) leaveUnless(!launchHasFailed)
bool endWaitsOnFailure(llvm::Function& entry, llvm::function_ref<llvm::Value*(llvm::IRBuilderBase&)> launchHasFailed,
                       llvm::function_ref<void(llvm::IRBuilderBase&, llvm::Value*)> leaveUnless);

} // namespace kiln
