#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kiln::simulator {

struct Type {
    /// PTX's untyped bits count as unsigned.
    enum class Kind : std::uint8_t { Predicate, Unsigned, Signed, Float, BrainFloat };

    Kind kind = Kind::Unsigned;
    unsigned size = 0;

    /// The type that a name such as `f32` stands for.
    static std::optional<Type> named(std::string_view name);

    [[nodiscard]] bool isFloat() const { return kind == Kind::Float || kind == Kind::BrainFloat; }
    bool operator==(const Type&) const = default;
};

} // namespace kiln::simulator
