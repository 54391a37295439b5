#pragma once

#include "support/error.h"

#include <llvm/Support/Errno.h>

#include <fcntl.h>
#include <unistd.h>

namespace kiln::offload {

/// A copy of a file descriptor, for a driver that takes it over only if an import succeeds.
class DescriptorCopy {
public:
    explicit DescriptorCopy(int original) : number_(fcntl(original, F_DUPFD_CLOEXEC, 0)) {
        if (number_ < 0)
            throw ArgumentError("The handle of the memory cannot be used: " + llvm::sys::StrError() + ".");
    }
    DescriptorCopy(const DescriptorCopy&) = delete;
    DescriptorCopy& operator=(const DescriptorCopy&) = delete;
    ~DescriptorCopy() {
        if (number_ >= 0)
            close(number_);
    }

    int get() const { return number_; }
    void release() { number_ = -1; }

private:
    int number_;
};

} // namespace kiln::offload
