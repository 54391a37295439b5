#pragma once

#include <llvm/IR/Module.h>

#include <string>

namespace kiln {

/// Writes the stages of one compile into the folder KILN_DUMP as NAME.NN-STAGE.EXT, and does nothing where it is unset.
class Dump {
public:
    /// A dump that is always off.
    Dump() = default;
    explicit Dump(llvm::StringRef kernelName);

    static bool isRequested();
    bool enabled() const { return !prefix_.empty(); }

    /// Writes the IR if it changed since the last call.
    void afterPass(llvm::StringRef pass, const llvm::Module& module);

    /// `name` includes the extension.
    void file(llvm::StringRef name, llvm::StringRef contents);

private:
    std::string prefix_;
    std::string lastIr_;
    unsigned count_ = 0;
};

} // namespace kiln
