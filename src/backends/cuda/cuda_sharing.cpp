#include "backends/cuda/cuda_sharing.h"

#include "support/error.h"
#include "system/descriptor.h"

#include <llvm/ADT/FunctionExtras.h>

namespace kiln::cuda {
namespace {

/// Undoes the steps that made some memory, the last first.
class Undoing {
public:
    explicit Undoing(const Context& context) : context_(context) {}
    Undoing(const Undoing&) = delete;
    Undoing& operator=(const Undoing&) = delete;
    ~Undoing() {
        Context::Scope scope(context_);
        for (auto& step : llvm::reverse(steps_))
            step();
    }

    void add(llvm::unique_function<void()> step) { steps_.push_back(std::move(step)); }

private:
    const Context& context_;
    std::vector<llvm::unique_function<void()>> steps_;
};

} // namespace

offload::ExternalBlock CudaSharing::allocate(uint64_t bytes, kiln_handle_type type) {
    auto check = [&](Result result) { context_.check(result, "allocate exportable memory"); };
    const AllocationKind kind = {constants::pinnedAllocation, constants::posixDescriptor, location_};
    size_t granularity = 0;
    check(driver().memGetGranularity(&granularity, &kind, constants::leastGranularity));
    const size_t size = llvm::alignTo(bytes, granularity);

    auto undo = std::make_shared<Undoing>(context_);
    PhysicalMemory memory = 0;
    const Result result = driver().memCreate(&memory, size, &kind, 0);
    if (result == constants::outOfMemory)
        return {};
    check(result);
    undo->add([=] { driver().memRelease(memory); });
    Address address = 0;
    check(driver().memReserve(&address, size, granularity, 0, 0));
    undo->add([=] { driver().memUnreserve(address, size); });
    check(driver().memMap(address, size, 0, memory, 0));
    undo->add([=] { driver().memUnmap(address, size); });
    const MemoryAccess access = {location_, constants::readAndWrite};
    check(driver().memSetAccess(address, size, &access, 1));

    return {address, std::move(undo), [this, memory, type, size] {
                kiln_external_memory exported = {
                    .type = type, .descriptor = -1, .size = size, .offset = 0, .memory_type = -1, .is_dedicated = 0};
                context_.check(driver().memExport(&exported.descriptor, memory, constants::posixDescriptor, 0),
                               "export memory");
                return exported;
            }};
}

offload::ExternalBlock CudaSharing::import(const kiln_external_memory& external, uint64_t /*bytes*/) {
    DescriptorCopy descriptor(external.descriptor);
    const ExternalHandle handle = {.type = constants::opaqueDescriptor,
                                   .descriptor = descriptor.get(),
                                   .size = external.size,
                                   .flags = external.is_dedicated ? constants::dedicatedMemory : 0};
    auto undo = std::make_shared<Undoing>(context_);
    CUextMemory_st* memory = nullptr;
    context_.check(driver().externalImport(&memory, &handle), "import memory");
    descriptor.release();
    undo->add([=] { driver().externalDestroy(memory); });

    // A part would have to be aligned as the other API demands, which only that API can tell.
    const ExternalRange whole = {0, external.size};
    Address address = 0;
    context_.check(driver().externalMap(&address, memory, &whole), "import memory");
    undo->add([=] { driver().memFree(address); });
    return {address, std::move(undo), nullptr};
}

} // namespace kiln::cuda
