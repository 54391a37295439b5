#pragma once

#include <cstdint>

namespace kiln {

/// Zeroed memory that the caller means to use all of, in huge pages where there are any. Null if the system refuses.
void* mapPages(uint64_t bytes);

/// The same for address space of which little may be used: a page counts only once it is touched.
void* reservePages(uint64_t bytes);

/// Gives the system back whole pages. They stay usable, and read as zeros.
void discardPages(void* address, uint64_t bytes);

void unmapPages(void* address, uint64_t bytes);

} // namespace kiln
