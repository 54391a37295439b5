#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace kiln {

/// An object file, linked into the process for as long as this lives.
class LoadedObject {
public:
    explicit LoadedObject(llvm::StringRef object);
    ~LoadedObject();

    template <typename Function>
    Function* find(llvm::StringRef name) const {
        return reinterpret_cast<Function*>(address(name));
    }

private:
    struct Linker;

    void* address(llvm::StringRef name) const;

    std::unique_ptr<Linker> linker_;
};

} // namespace kiln
