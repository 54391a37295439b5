#include "device/memory_cache.h"

namespace kiln {

std::optional<std::string> MemoryCache::find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto found = byKey_.find(key);
    if (found == byKey_.end())
        return std::nullopt;
    newestFirst_.splice(newestFirst_.begin(), newestFirst_, found->second);
    return found->second->contents;
}

void MemoryCache::store(const std::string& key, const std::string& contents) {
    const std::lock_guard lock(mutex_);
    if (const auto old = byKey_.find(key); old != byKey_.end())
        remove(old->second);
    newestFirst_.push_front({key, contents});
    bytes_ += contents.size();
    byKey_[key] = newestFirst_.begin();
    while (bytes_ > byteLimit_)
        remove(std::prev(newestFirst_.end()));
}

void MemoryCache::remove(std::list<Entry>::iterator entry) {
    bytes_ -= entry->contents.size();
    byKey_.erase(entry->key);
    newestFirst_.erase(entry);
}

} // namespace kiln
