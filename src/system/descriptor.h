#pragma once

namespace kiln {

/// A copy of a file descriptor, for a driver that takes it over only if an import succeeds.
class DescriptorCopy {
public:
    explicit DescriptorCopy(int original);
    DescriptorCopy(const DescriptorCopy&) = delete;
    DescriptorCopy& operator=(const DescriptorCopy&) = delete;
    ~DescriptorCopy();

    int get() const { return number_; }
    void release() { number_ = -1; }

private:
    int number_;
};

} // namespace kiln
