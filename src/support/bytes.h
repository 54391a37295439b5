#pragma once

#include "support/error.h"

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace kiln {

/// Builds a byte string of plain values in the host's byte order. Texts and lists have a 32-bit length in front.
class ByteWriter {
public:
    template <typename T>
        requires std::has_unique_object_representations_v<T>
    void write(const T& value) {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    void writeText(std::string_view text) {
        write(static_cast<uint32_t>(text.size()));
        bytes_.append(text);
    }

    template <typename T>
    void writeList(const std::vector<T>& items) {
        write(static_cast<uint32_t>(items.size()));
        for (const T& item : items)
            write(item);
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

/// Reads what a ByteWriter wrote, and throws rather than read past the end.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

    template <typename T>
        requires std::is_trivially_copyable_v<T>
    T read() {
        T value;
        std::memcpy(&value, take(sizeof value).data(), sizeof value);
        return value;
    }

    std::string_view readText() { return take(read<uint32_t>()); }

    template <typename T>
    std::vector<T> readList() {
        std::vector<T> items;
        for (auto count = read<uint32_t>(); count > 0; count--)
            items.push_back(read<T>());
        return items;
    }

    bool atEnd() const { return rest_.empty(); }
    size_t remaining() const { return rest_.size(); }

private:
    std::string_view take(size_t count) {
        if (count > rest_.size())
            throw InternalError("the data ends early");
        std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }

    std::string_view rest_;
};

} // namespace kiln
