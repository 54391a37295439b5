// Declarations of variables, and the scopes that hold their names.
#pragma once

#include "machine/program.h"
#include "ptx/lexer.h"
#include "ptx/type.h"

#include <unordered_map>

namespace kiln::simulator {

/// What follows a state space, as in `.align 8 .b8 table[4][16]`.
struct Declaration {
    std::string_view name;
    Type type;
    std::uint32_t alignment = 1;
    std::uint64_t size = 0; ///< Zero for an array without bounds.

    static Declaration parse(Lexer& lexer);

    /// Places it at the end of an area, which grows.
    Slot placeIn(std::uint32_t& areaSize) const;
};

struct Symbol {
    enum class Kind : std::uint8_t {
        Register,      ///< `value` is its index.
        RegisterRange, ///< `%r<size>`; `value` is the index of the first.
        Variable,      ///< `value` is its address in its space. A local one's is relative to the frame.
        Function,      ///< `value` is its address.
    };

    Kind kind = Kind::Register;
    Space space = Space::Generic;
    std::uint64_t value = 0;
    std::uint64_t size = 0;
    unsigned registerSize = 0;
};

class Scopes {
public:
    Scopes() { open(); }

    void open() { scopes_.emplace_back(); }
    void close() { scopes_.pop_back(); }
    void define(std::string_view name, const Symbol& symbol);
    [[nodiscard]] std::optional<Symbol> find(std::string_view name) const;

private:
    struct Scope {
        std::unordered_map<std::string_view, Symbol> names;
        std::unordered_map<std::string_view, Symbol> ranges;
    };

    std::vector<Scope> scopes_;
};

/// What the parser of a function's body shares with the parser of its module.
struct ModuleState {
    Lexer lexer;
    Program& program;
    Scopes scopes;

    /// Parses the rest of a `.shared` declaration and defines its name.
    void declareShared();
};

} // namespace kiln::simulator
