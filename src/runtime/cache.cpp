#include "runtime/cache.h"

#include "runtime/memory_cache.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <link.h>

/// The linker's name for the start of the file that this code is in.
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[];

using namespace llvm;

namespace kiln {
namespace {

constexpr uint64_t memoryLimit = 32 << 20;
constexpr uint64_t diskLimit = 256 << 20;

/// The notes of Kiln's library, among which is the build id that the linker computed from all its contents.
std::string buildNotes() {
    const auto* header = reinterpret_cast<const ElfW(Ehdr)*>(__ehdr_start);
    const ArrayRef segments(reinterpret_cast<const ElfW(Phdr)*>(__ehdr_start + header->e_phoff), header->e_phnum);
    const auto* first = find_if(segments, [](const auto& segment) { return segment.p_type == PT_LOAD; });
    std::string notes;
    for (const auto& segment : segments)
        if (segment.p_type == PT_NOTE)
            notes.append(__ehdr_start + (segment.p_vaddr - first->p_vaddr), segment.p_memsz);
    return notes;
}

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
    digest.update(buildNotes());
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
