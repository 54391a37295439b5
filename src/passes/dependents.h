#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

namespace kiln {

/// The instructions that use `source`, directly or through other instructions.
inline llvm::SetVector<llvm::Instruction*> dependentsOf(llvm::Value& source) {
    llvm::SetVector<llvm::Instruction*> found;
    auto addUsers = [&](llvm::Value& value) {
        for (llvm::User* user : value.users())
            found.insert(llvm::cast<llvm::Instruction>(user));
    };
    addUsers(source);
    // The list grows while it is walked.
    for (size_t next = 0; next < found.size();)
        addUsers(*found[next++]);
    return found;
}

} // namespace kiln
