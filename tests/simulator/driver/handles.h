#pragma once

#include "failure.h"

#include <bit>
#include <map>
#include <memory>

namespace kiln::simulator {

/// A number that no handle of any kind has had, so that a stale or mistaken one is always found out.
inline std::uintptr_t freshHandle() {
    static std::uintptr_t last = 0x1000;
    return last += 0x10;
}

/// The objects of one kind that callers hold.
template <class Handle, class Object>
class Handles {
public:
    explicit Handles(const char* kind) : kind_(kind) {}

    Handle add(std::shared_ptr<Object> object) {
        return objects_.emplace(std::bit_cast<Handle>(freshHandle()), std::move(object)).first->first;
    }

    std::shared_ptr<Object> operator[](Handle handle) const {
        const auto found = objects_.find(handle);
        if (found == objects_.end())
            violation(CUDA_ERROR_INVALID_HANDLE, static_cast<const void*>(handle), " is not a live ", kind_);
        return found->second;
    }

    std::shared_ptr<Object> remove(Handle handle) {
        std::shared_ptr<Object> object = (*this)[handle];
        objects_.erase(handle);
        return object;
    }

    void removeIf(auto matches) {
        std::erase_if(objects_, [&](const auto& entry) { return matches(*entry.second); });
    }

private:
    const char* kind_;
    std::map<Handle, std::shared_ptr<Object>> objects_;
};

} // namespace kiln::simulator
