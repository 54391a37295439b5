#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace kiln {

/// Entries in files that any number of processes may share: FOLDER/K/KEY.kiln, where K is the key's first digit.
///
/// An entry is machine code, so one that is damaged, or that another user could have written, counts as missing.
/// Each of the sixteen subfolders keeps its most recently used entries up to its share of the limit, so that a store
/// looks at few files. Nothing else in the folder is touched, and no failure is reported.
class DiskCache {
public:
    DiskCache(std::string folder, uint64_t byteLimit) : folder_(std::move(folder)), byteLimit_(byteLimit) {}

    /// Keys come from cacheKey.
    std::optional<std::string> find(const std::string& key) const;
    void store(const std::string& key, const std::string& contents) const;

    struct Usage {
        uint64_t entries = 0;
        uint64_t bytes = 0;
    };
    /// Deletes the least recently used entries beyond `byteLimit`, and says what is left.
    Usage shrink(uint64_t byteLimit) const;

    const std::string& folder() const { return folder_; }
    uint64_t byteLimit() const { return byteLimit_; }
    std::string pathOf(const std::string& key) const;

private:
    std::string folder_;
    uint64_t byteLimit_;
};

} // namespace kiln
