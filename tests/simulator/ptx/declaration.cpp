#include "ptx/declaration.h"

#include "failure.h"

#include <algorithm>
#include <charconv>

namespace kiln::simulator {

Declaration Declaration::parse(Lexer& lexer) {
    Declaration declaration;
    unsigned elements = 1;
    bool describesPointee = false;
    while (lexer.peek().starts_with('.')) {
        const std::string_view attribute = lexer.take().substr(1);
        if (const std::optional<Type> type = Type::named(attribute)) {
            declaration.type = *type;
        } else if (attribute == "align") {
            const auto alignment = static_cast<std::uint32_t>(lexer.takeInteger());
            if (!describesPointee)
                declaration.alignment = alignment;
        } else if (attribute == "v2" || attribute == "v4") {
            elements = attribute == "v2" ? 2 : 4;
        } else if (attribute.starts_with("ptr")) {
            describesPointee = true;
        } else if (!describesPointee) {
            rejectPtx("unknown attribute .", attribute);
        }
    }
    declaration.name = lexer.take();
    if (declaration.type.size == 0)
        rejectPtx(declaration.name, " has no type");

    declaration.alignment = std::max(declaration.alignment, declaration.type.size * elements);
    declaration.size = std::uint64_t{declaration.type.size} * elements;
    while (lexer.accept("[")) {
        declaration.size *= lexer.atLiteral() ? lexer.takeInteger() : 0;
        lexer.expect("]");
    }
    return declaration;
}

Slot Declaration::placeIn(std::uint32_t& areaSize) const {
    const std::uint64_t offset = alignUp(areaSize, alignment);
    if (size > dynamicSharedOffset || offset + size > dynamicSharedOffset)
        rejectPtx(name, " is too large");
    areaSize = static_cast<std::uint32_t>(offset + size);
    return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(size)};
}

void Scopes::define(std::string_view name, const Symbol& symbol) {
    Scope& scope = scopes_.back();
    if (!(symbol.kind == Symbol::Kind::RegisterRange ? scope.ranges : scope.names).emplace(name, symbol).second)
        rejectPtx(name, " is defined twice");
}

std::optional<Symbol> Scopes::find(std::string_view name) const {
    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    std::uint64_t number = UINT64_MAX;
    std::from_chars(stem.end(), name.end(), number);

    for (std::size_t depth = scopes_.size(); depth-- > 0;) {
        const Scope& scope = scopes_[depth];
        if (const auto range = scope.ranges.find(stem); range != scope.ranges.end() && number < range->second.size)
            return Symbol{.value = range->second.value + number, .registerSize = range->second.registerSize};
        if (const auto found = scope.names.find(name); found != scope.names.end())
            return found->second;
    }
    return std::nullopt;
}

void ModuleState::declareShared() {
    const Declaration declaration = Declaration::parse(lexer);
    lexer.expect(";");
    const std::uint64_t offset =
        declaration.size == 0 ? dynamicSharedOffset : declaration.placeIn(program.sharedBytes).offset;
    scopes.define(declaration.name, {Symbol::Kind::Variable, Space::Shared, offset, declaration.size});
}

} // namespace kiln::simulator
