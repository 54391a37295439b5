#include "device/disk_cache.h"

#include "system/process.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace kiln {
namespace {

constexpr StringLiteral extension = ".kiln";
constexpr size_t keyLength = 64;
constexpr uint64_t subfolderCount = 16;

/// What a file starts with. It covers the key, so that a file under the wrong name is refused too.
std::string checksum(StringRef key, StringRef contents) {
    BLAKE3 digest;
    digest.update(key);
    digest.update(contents);
    return toStringRef(digest.final()).str();
}

/// Whether the name is that of an entry, or of one that a process died writing.
bool isEntryName(StringRef name) {
    return name.substr(keyLength).starts_with(extension) && all_of(name.take_front(keyLength), isHexDigit);
}

/// LLVM's TempFile is of no use here, as it installs signal handlers over those of .NET.
bool writeAtomically(const std::string& path, StringRef bytes) {
    int descriptor = -1;
    SmallString<256> temporary;
    if (fs::createUniqueFile(path + ".%%%%%%%%", descriptor, temporary, fs::OF_None, fs::owner_read | fs::owner_write))
        return false;
    raw_fd_ostream stream(descriptor, /*shouldClose=*/true);
    stream << bytes;
    stream.close();
    const bool written = !stream.has_error() && !fs::rename(temporary, path);
    stream.clear_error();
    if (!written)
        std::ignore = fs::remove(temporary);
    return written;
}

/// Adds the entries that stay to `usage`.
void prune(const Twine& folder, uint64_t byteLimit, DiskCache::Usage& usage) {
    std::vector<std::pair<fs::basic_file_status, std::string>> entries;
    std::error_code error;
    for (fs::directory_iterator file(folder, error, /*follow_symlinks=*/false), end; !error && file != end;
         file.increment(error)) {
        const ErrorOr<fs::basic_file_status> status = file->status();
        if (status && fs::is_regular_file(*status) && isEntryName(sys::path::filename(file->path())))
            entries.emplace_back(*status, file->path());
    }
    sort(entries, [](const auto& a, const auto& b) {
        return a.first.getLastModificationTime() > b.first.getLastModificationTime();
    });
    uint64_t total = 0;
    for (const auto& [status, path] : entries) {
        total += status.getSize();
        if (total <= byteLimit || fs::remove(path))
            usage = {usage.entries + 1, usage.bytes + status.getSize()};
    }
}

} // namespace

std::string DiskCache::pathOf(const std::string& key) const {
    return folder_ + '/' + key.front() + '/' + key + extension.str();
}

std::optional<std::string> DiskCache::find(const std::string& key) const {
    const std::string path = pathOf(key);
    int descriptor = -1;
    if (!fs::is_regular_file(path) || fs::openFileForRead(path, descriptor))
        return std::nullopt;
    fs::file_t handle = fs::convertFDToNativeFile(descriptor);
    const scope_exit closeFile([&] { std::ignore = fs::closeFile(handle); });
    fs::file_status status;
    if (fs::status(descriptor, status) || !fs::is_regular_file(status) || !isWritableOnlyByUser(status) ||
        status.getSize() > byteLimit_)
        return std::nullopt;
    const auto file = MemoryBuffer::getOpenFile(handle, path, status.getSize(), /*RequiresNullTerminator=*/true,
                                                /*IsVolatile=*/true);
    if (!file)
        return std::nullopt;
    const StringRef bytes = (*file)->getBuffer(), contents = bytes.substr(LLVM_BLAKE3_OUT_LEN);
    if (!bytes.starts_with(checksum(key, contents)))
        return std::nullopt;
    // Pruning goes by this time.
    std::ignore = fs::setLastAccessAndModificationTime(descriptor, std::chrono::system_clock::now());
    return contents.str();
}

void DiskCache::store(const std::string& key, const std::string& contents) const {
    const std::string path = pathOf(key);
    const StringRef subfolder = sys::path::parent_path(path);
    Usage usage;
    if (!fs::create_directories(subfolder, /*IgnoreExisting=*/true, fs::owner_all) &&
        writeAtomically(path, checksum(key, contents) + contents))
        prune(subfolder, byteLimit_ / subfolderCount, usage);
}

DiskCache::Usage DiskCache::shrink(uint64_t byteLimit) const {
    Usage usage;
    for (unsigned digit = 0; digit < subfolderCount; digit++)
        prune(folder_ + '/' + hexdigit(digit, /*LowerCase=*/true), byteLimit / subfolderCount, usage);
    return usage;
}

} // namespace kiln
