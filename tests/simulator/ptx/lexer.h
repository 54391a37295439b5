#pragma once

#include <cstdint>
#include <string_view>

namespace kiln::simulator {

struct Literal {
    enum class Kind : std::uint8_t { Integer, Single, Double };

    Kind kind = Kind::Integer;
    std::uint64_t bits = 0;

    /// The bits that it has as a floating-point operand of 4 or 8 bytes.
    [[nodiscard]] std::uint64_t asFloat(unsigned size) const;
};

/// Splits PTX into words, strings and single marks. A word includes its dots: `ld.global.f32`, `%tid.x`, `.reg`.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    /// The next token, which is empty at the end.
    [[nodiscard]] std::string_view peek() const { return token_; }
    /// The line of the token that was taken last.
    [[nodiscard]] unsigned line() const { return takenLine_; }
    [[nodiscard]] bool atLiteral() const;

    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);
    Literal takeLiteral();
    std::uint64_t takeInteger();
    /// Skips what is left of the line of the token that was taken last.
    void skipLine();

private:
    void skipBlanks();
    void scan();

    std::string_view rest_;
    std::string_view token_;
    unsigned line_ = 1;
    unsigned takenLine_ = 1;
};

} // namespace kiln::simulator
