#pragma once

#include <llvm/IR/Function.h>

#include <vector>

namespace kiln::shader {

/// Control flow as a language without `goto` has it.
struct Statement {
    enum class Kind : uint8_t {
        /// The instructions of `block`.
        Code,
        /// The assignments to the phis of `target` on the edge from `block`.
        Edge,
        /// `body` if the condition of the branch that ends `block` holds, and else `otherwise`.
        Branch,
        /// `body`, again and again.
        Loop,
        Break,
        /// These three use the flag of `block`, which says that control is on its way there.
        Clear,
        Set,
        IfSet,
    };

    Kind kind;
    llvm::BasicBlock* block = nullptr;
    llvm::BasicBlock* target = nullptr;
    std::vector<Statement> body = {};
    std::vector<Statement> otherwise = {};
};

/// Arranges a function's blocks in ifs and loops, and copies none.
///
/// A block with one predecessor goes into the branch that leads to it. Any other follows the code of its dominator,
/// behind a flag only if control may go past it. An exit from a loop is a `break`, with flags only if it matters where
/// the loop was left. Some drivers compute wrongly past 80 nested ifs, so deep blocks move out behind flags.
///
/// Needs reducible flow without switches, in loop-simplify form.
std::vector<Statement> structure(llvm::Function& function);

/// Removes the blocks that only branch on. As exits of a loop, each would need a flag.
bool removeEmptyBlocks(llvm::Function& function);

/// Puts the code that leads to the normal return into a loop of one trip. Each failed check is then a `break`, and not
/// an `if` around all that follows. Returns with this metadata are those of failed items.
bool runInOneTrip(llvm::Function& function);

inline constexpr const char* failedReturn = "kiln.failed";

} // namespace kiln::shader
