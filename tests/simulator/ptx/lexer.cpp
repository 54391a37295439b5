#include "ptx/lexer.h"

#include "failure.h"

#include <algorithm>
#include <bit>
#include <charconv>

namespace kiln::simulator {
namespace {

bool isDigit(char c) {
    return c >= '0' && c <= '9';
}

bool isWordCharacter(char c) {
    return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c == '%' ||
           c == '.';
}

template <class Number, class... Base>
Number parseNumber(std::string_view digits, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, base...);
    if (error != std::errc{} || end != digits.end())
        rejectPtx("'", digits, "' is not a number");
    return number;
}

Literal parseLiteral(std::string_view word) {
    using enum Literal::Kind;
    if (word.starts_with("0f") || word.starts_with("0F"))
        return {Single, parseNumber<std::uint32_t>(word.substr(2), 16)};
    if (word.starts_with("0d") || word.starts_with("0D"))
        return {Double, parseNumber<std::uint64_t>(word.substr(2), 16)};
    if (word.find('.') != std::string_view::npos)
        return {Double, std::bit_cast<std::uint64_t>(parseNumber<double>(word))};
    if (word.ends_with('U'))
        word.remove_suffix(1);
    if (word.starts_with("0x") || word.starts_with("0X"))
        return {Integer, parseNumber<std::uint64_t>(word.substr(2), 16)};
    if (word.starts_with("0b") || word.starts_with("0B"))
        return {Integer, parseNumber<std::uint64_t>(word.substr(2), 2)};
    return {Integer, parseNumber<std::uint64_t>(word, word.starts_with('0') ? 8 : 10)};
}

} // namespace

std::uint64_t Literal::asFloat(unsigned size) const {
    if (kind == (size == sizeof(float) ? Kind::Single : Kind::Double))
        return bits;
    if (kind == Kind::Integer)
        rejectPtx("an integer stands where a floating-point number must");
    if (kind == Kind::Single)
        return std::bit_cast<std::uint64_t>(double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(bits)));
}

Lexer::Lexer(std::string_view text) : rest_(text) {
    scan();
}

void Lexer::skipBlanks() {
    while (!rest_.empty()) {
        std::size_t length = 1;
        if (rest_.starts_with("//"))
            length = std::min(rest_.find('\n'), rest_.size());
        else if (rest_.starts_with("/*"))
            length = std::min(rest_.find("*/"), rest_.size() - 2) + 2;
        else if (static_cast<unsigned char>(rest_.front()) > ' ')
            return;
        line_ += static_cast<unsigned>(std::ranges::count(rest_.substr(0, length), '\n'));
        rest_.remove_prefix(length);
    }
}

void Lexer::scan() {
    skipBlanks();
    std::size_t length = 0;
    if (rest_.starts_with('"'))
        length = rest_.find('"', 1) + 1;
    else
        while (length < rest_.size() && (isWordCharacter(rest_[length]) || rest_.substr(length, 2) == "::"))
            length += rest_[length] == ':' ? 2 : 1;
    token_ = rest_.substr(0, std::max<std::size_t>(length, 1));
    rest_.remove_prefix(token_.size());
}

bool Lexer::atLiteral() const {
    return !token_.empty() && (isDigit(token_.front()) || token_ == "-");
}

std::string_view Lexer::take() {
    if (token_.empty())
        rejectPtx("the text ends too early");
    const std::string_view token = token_;
    takenLine_ = line_;
    scan();
    return token;
}

bool Lexer::accept(std::string_view token) {
    if (token_ != token)
        return false;
    take();
    return true;
}

void Lexer::expect(std::string_view token) {
    if (!accept(token))
        rejectPtx("expected '", token, "' but found '", token_, "'");
}

Literal Lexer::takeLiteral() {
    const bool isNegative = accept("-");
    Literal literal = parseLiteral(take());
    if (isNegative && literal.kind == Literal::Kind::Integer)
        literal.bits = -literal.bits;
    else if (isNegative)
        literal.bits ^= std::uint64_t{1} << (literal.kind == Literal::Kind::Single ? 31 : 63);
    return literal;
}

std::uint64_t Lexer::takeInteger() {
    const Literal literal = takeLiteral();
    if (literal.kind != Literal::Kind::Integer)
        rejectPtx("expected an integer");
    return literal.bits;
}

void Lexer::skipLine() {
    while (!token_.empty() && line_ == takenLine_)
        take();
}

} // namespace kiln::simulator
