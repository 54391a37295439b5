#include "device/cache.h"

#include "device/memory_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace kiln {

/// A hash of the library's sources, from cmake/build_id.cmake.
extern const char buildId[];

namespace {

constexpr uint64_t memoryLimit = 32 << 20;
constexpr uint64_t diskLimit = 256 << 20;

std::optional<DiskCache> configuredDisk() {
    const char* setting = std::getenv("KILN_CACHE");
    SmallString<256> folder(setting ? setting : "");
    if (folder.equals_insensitive("off"))
        return std::nullopt;
    if (folder.empty()) {
        if (!sys::path::cache_directory(folder))
            return std::nullopt;
        sys::path::append(folder, "kiln");
    }
    if (sys::fs::make_absolute(folder))
        return std::nullopt;
    return DiskCache(std::string(folder), diskLimit);
}

struct Caches {
    MemoryCache memory{memoryLimit};
    std::optional<DiskCache> disk = configuredDisk();
};

Caches& caches() {
    // Never destroyed, because other threads may still be compiling while the process exits.
    static auto* instance = new Caches;
    return *instance;
}

} // namespace

std::string cacheKey(ArrayRef<StringRef> parts) {
    BLAKE3 digest;
    digest.update(buildId);
    digest.update(LLVM_VERSION_STRING);
    for (const StringRef part : parts) {
        digest.update(utostr(part.size()) + ':');
        digest.update(part);
    }
    return toHex(digest.final(), /*LowerCase=*/true);
}

std::optional<std::string> findInCache(const std::string& key) {
    auto& [memory, disk] = caches();
    std::optional<std::string> contents = memory.find(key);
    if (contents || !disk)
        return contents;
    contents = disk->find(key);
    if (contents)
        memory.store(key, *contents);
    return contents;
}

const std::optional<DiskCache>& diskCache() {
    return caches().disk;
}

void storeInCache(const std::string& key, const std::string& contents) {
    auto& [memory, disk] = caches();
    memory.store(key, contents);
    if (disk)
        disk->store(key, contents);
}

} // namespace kiln
