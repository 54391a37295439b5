#pragma once

#include <llvm/IR/DIBuilder.h>

#include <vector>

namespace kiln {

/// A position in the user's program.
struct Frame {
    int32_t method;
    uint32_t offset;

    auto operator<=>(const Frame&) const = default;
};

/// Keeps frames in debug locations, where LLVM's inliner turns them into call chains.
class FrameTable {
public:
    explicit FrameTable(llvm::Module& module);
    FrameTable(const FrameTable&) = delete;
    ~FrameTable() { builder_.finalize(); }

    void describe(llvm::Function& function, int32_t method);

    static llvm::DebugLoc location(llvm::Function& function, uint32_t offset);

private:
    llvm::DIBuilder builder_;
    llvm::DICompileUnit* unit_;
};

/// The call chain of an instruction, innermost first. Where its function was not inlined, that is one of the shortest.
std::vector<Frame> framesOf(const llvm::Instruction& instruction);

} // namespace kiln
