#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace kiln {

/// What a back end tells whoever inspects a compile.
class CompileObserver {
public:
    virtual ~CompileObserver() = default;

    /// The item function of ir/item.h as most items run it: optimised, with its checks hoisted, and not yet lowered.
    /// Only the first call counts.
    virtual void optimized(llvm::Function& item) = 0;
    /// The number of items that a CPU thread runs side by side.
    virtual void widened(unsigned width) = 0;
    virtual void file(llvm::StringRef name, llvm::StringRef contents) = 0;
};

/// Writes the stages of one compile into the folder KILN_DUMP as NAME.NN-STAGE.EXT, or hands them to an observer.
class Dump {
public:
    /// A dump that is always off.
    Dump() = default;
    explicit Dump(llvm::StringRef kernelName);
    explicit Dump(CompileObserver& observer) : observer_(&observer) {}

    static bool isRequested();
    bool enabled() const { return observer_ || !prefix_.empty(); }

    /// Whether KILN_LINES, or .NET's own switch for perf, asks for the user's lines in all code.
    static bool areLinesRequested();
    /// Whether this compile carries the user's lines, as ir/source_lines.h says. Its results are never cached.
    bool keepsLines() const { return observer_ || areLinesRequested(); }

    void optimized(llvm::Function& item);
    void widened(unsigned width);

    /// Writes the IR if it changed since the last call.
    void afterPass(llvm::StringRef pass, const llvm::Module& module);

    /// `name` includes the extension.
    void file(llvm::StringRef name, llvm::StringRef contents);

private:
    CompileObserver* observer_ = nullptr;
    std::string prefix_;
    std::string lastIr_;
    unsigned count_ = 0;
};

} // namespace kiln
