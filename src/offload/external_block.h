#pragma once

#include "kiln/interop.h"
#include "offload/address.h"

#include <functional>

namespace kiln::offload {

/// Device memory that another API reaches too, for as long as `owner` lives.
struct ExternalBlock {
    Address address = 0;
    std::shared_ptr<void> owner;
    /// Makes a new descriptor. Imported memory has none.
    std::function<kiln_external_memory()> exportMemory;
};

/// What a driver supplies if it shares memory with graphics APIs.
class ExternalBlocks {
public:
    virtual ~ExternalBlocks() = default;

    /// The address is zero if there is not enough. Holds at least the bytes up to the next multiple of 4.
    virtual ExternalBlock allocate(uint64_t bytes, kiln_handle_type type) = 0;
    /// The address is that of the allocation's start, and the bytes are those that follow the offset.
    virtual ExternalBlock import(const kiln_external_memory& external, uint64_t bytes) = 0;
};

} // namespace kiln::offload
