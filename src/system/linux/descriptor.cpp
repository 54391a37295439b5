#include "system/descriptor.h"

#include "support/error.h"

#include <llvm/Support/Errno.h>

#include <fcntl.h>
#include <unistd.h>

namespace kiln {

DescriptorCopy::DescriptorCopy(int original) : number_(fcntl(original, F_DUPFD_CLOEXEC, 0)) {
    if (number_ < 0)
        throw ArgumentError("The handle of the memory cannot be used: " + llvm::sys::StrError() + ".");
}

DescriptorCopy::~DescriptorCopy() {
    if (number_ >= 0)
        close(number_);
}

} // namespace kiln
