#pragma once

#include "device/disk_cache.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace kiln {

/// A digest of `parts` and of Kiln's own build, in hexadecimal.
std::string cacheKey(llvm::ArrayRef<llvm::StringRef> parts);

/// Compiled kernels by key, in memory and in the folder KILN_CACHE. A failure of the disk costs only time.
std::optional<std::string> findInCache(const std::string& key);
void storeInCache(const std::string& key, const std::string& contents);

/// Nothing if KILN_CACHE is off.
const std::optional<DiskCache>& diskCache();

} // namespace kiln
