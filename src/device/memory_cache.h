#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

namespace kiln {

/// Keeps the most recently used entries, up to a total size. It is thread-safe.
class MemoryCache {
public:
    explicit MemoryCache(size_t byteLimit) : byteLimit_(byteLimit) {}

    std::optional<std::string> find(const std::string& key);
    void store(const std::string& key, const std::string& contents);

private:
    struct Entry {
        std::string key;
        std::string contents;
    };

    void remove(std::list<Entry>::iterator entry);

    const size_t byteLimit_;
    std::mutex mutex_;
    size_t bytes_ = 0;
    std::list<Entry> newestFirst_;
    std::unordered_map<std::string, std::list<Entry>::iterator> byKey_;
};

} // namespace kiln
