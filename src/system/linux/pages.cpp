#include "system/pages.h"

#include <sys/mman.h>

namespace kiln {
namespace {

void* map(uint64_t bytes, int flags) {
    void* address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return address == MAP_FAILED ? nullptr : address;
}

} // namespace

void* mapPages(uint64_t bytes) {
    void* address = map(bytes, 0);
    if (address)
        madvise(address, bytes, MADV_HUGEPAGE);
    return address;
}

void* reservePages(uint64_t bytes) {
    return map(bytes, MAP_NORESERVE);
}

void discardPages(void* address, uint64_t bytes) {
    madvise(address, bytes, MADV_DONTNEED);
}

void unmapPages(void* address, uint64_t bytes) {
    munmap(address, bytes);
}

} // namespace kiln
