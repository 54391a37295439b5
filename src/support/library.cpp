#include "support/library.h"

#include <llvm/Support/Path.h>

namespace kiln {

std::string besideKiln(const char* file) {
    Dl_info self = {};
    dladdr(reinterpret_cast<void*>(besideKiln), &self);
    llvm::SmallString<256> path = llvm::sys::path::parent_path(self.dli_fname ? self.dli_fname : "");
    llvm::sys::path::append(path, file);
    return path.str().str();
}

} // namespace kiln
