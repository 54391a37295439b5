#include "backends/opencl/context.h"

#include "backends/opencl/description.h"

namespace kiln::opencl {

Context::Context(cl_device_id device, std::string id) : device(device), id(std::move(id)), sharing(sharingOf(device)) {
    const auto platform =
        reinterpret_cast<cl_context_properties>(askDevice<cl_platform_id>(device, CL_DEVICE_PLATFORM));
    const std::array<cl_context_properties, 3> properties = {CL_CONTEXT_PLATFORM, platform, 0};
    cl_int result = CL_SUCCESS;
    handle = cl().CreateContext(properties.data(), 1, &device, nullptr, nullptr, &result);
    check(result, "be opened");
}

Address Context::allocate(uint64_t bytes, bool isFineGrained) {
    // A driver need not align to more than its largest type, which has 128 bytes.
    constexpr uint64_t alignment = offload::MemoryPool::alignment;
    void* memory = cl().SVMAlloc(handle, CL_MEM_READ_WRITE | (isFineGrained ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
                                 bytes + alignment, 0);
    if (!memory)
        return 0;
    const Address address = llvm::alignTo(offload::toAddress(memory), alignment);
    std::lock_guard lock(mutex_);
    allocations_[address] = memory;
    return address;
}

void Context::free(Address address) {
    std::unique_lock lock(mutex_);
    void* memory = allocations_.extract(address).mapped();
    const auto listings = listings_;
    lock.unlock();
    // clSVMFree waits for nothing.
    for (const std::shared_ptr<_cl_event>& listing : listings) {
        cl_event event = listing.get();
        cl().WaitForEvents(1, &event);
    }
    cl().SVMFree(handle, memory);
}

void Context::withAllAllocations(llvm::function_ref<EventHandle(std::span<const Address>)> launch) {
    std::lock_guard lock(mutex_);
    while (!listings_.empty() && hasEnded(listings_.front().get()))
        listings_.pop_front();
    listings_.emplace_back(launch(llvm::to_vector_of<Address>(llvm::make_first_range(allocations_))));
}

} // namespace kiln::opencl
