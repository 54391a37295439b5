#include "ptx/type.h"

#include <unordered_map>

namespace kiln::simulator {

std::optional<Type> Type::named(std::string_view name) {
    using enum Kind;
    static const std::unordered_map<std::string_view, Type> types{
        {"pred", {Predicate, 1}}, {"b8", {Unsigned, 1}}, {"b16", {Unsigned, 2}},    {"b32", {Unsigned, 4}},
        {"b64", {Unsigned, 8}},   {"u8", {Unsigned, 1}}, {"u16", {Unsigned, 2}},    {"u32", {Unsigned, 4}},
        {"u64", {Unsigned, 8}},   {"s8", {Signed, 1}},   {"s16", {Signed, 2}},      {"s32", {Signed, 4}},
        {"s64", {Signed, 8}},     {"f16", {Float, 2}},   {"bf16", {BrainFloat, 2}}, {"f32", {Float, 4}},
        {"f64", {Float, 8}},
    };
    const auto found = types.find(name);
    return found != types.end() ? std::optional(found->second) : std::nullopt;
}

} // namespace kiln::simulator
