#include "kiln/heap.h"

#include "abi/guard.h"
#include "heap/heap_memory.h"

using namespace kiln;

namespace {

HeapMemory& unwrap(kiln_heap* heap) {
    return *reinterpret_cast<HeapMemory*>(heap);
}

} // namespace

kiln_status kiln_heap_create(kiln_heap** heap, void** address) {
    return guard([&] {
        auto memory = std::make_unique<HeapMemory>();
        *address = memory->host();
        *heap = reinterpret_cast<kiln_heap*>(memory.release());
    });
}

void kiln_heap_release(kiln_heap* heap) {
    delete &unwrap(heap);
}

kiln_status kiln_heap_fetch(kiln_heap* heap, uint64_t offset, uint64_t bytes) {
    return guard([&] { unwrap(heap).fetch(offset, bytes); });
}

void kiln_heap_trim(kiln_heap* heap) {
    unwrap(heap).trim();
}
