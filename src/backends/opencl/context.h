#pragma once

#include "backends/opencl/loader.h"
#include "offload/address.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <map>
#include <mutex>
#include <span>

namespace kiln::opencl {

using offload::Address;

inline void* toPointer(Address address) {
    return reinterpret_cast<void*>(address);
}

/// An open device with its shared virtual memory, which Kiln holds until the process ends.
class Context {
public:
    Context(cl_device_id device, std::string id);

    void check(cl_int result, std::string_view action) const { opencl::check(result, id, action); }

    /// Aligned for the pool, or zero if there is not enough. The host may touch fine-grained memory directly.
    Address allocate(uint64_t bytes, bool isFineGrained);
    void free(Address address);

    /// Calls `launch` with an address in every allocation. None is freed until the event that it returns has passed.
    void withAllAllocations(llvm::function_ref<EventHandle(std::span<const Address>)> launch);

    cl_device_id const device;
    const std::string id;
    const cl_device_svm_capabilities sharing;
    cl_context handle = nullptr;

private:
    std::mutex mutex_;
    /// From the aligned address to the driver's.
    std::map<Address, void*> allocations_;
    /// Of the launches that listed them all and may not be done.
    std::deque<std::shared_ptr<_cl_event>> listings_;
};

} // namespace kiln::opencl
