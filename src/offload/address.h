#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace kiln::offload {

/// Where kernels and queued copies find memory. The host may have other memory at the same number.
using Address = uint64_t;

inline Address toAddress(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

/// Host memory that a GPU can reach, for as long as `owner` lives.
struct HostBlock {
    std::byte* host = nullptr;
    Address address = 0;
    std::shared_ptr<void> owner;
};

} // namespace kiln::offload
