#include "inspect/listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/Support/FormattedStream.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace kiln {
namespace {

class LineWriter final : public AssemblyAnnotationWriter {
public:
    void emitInstructionAnnot(const Instruction* instruction, formatted_raw_ostream& out) override {
        out << lineComment(*instruction);
    }
};

/// Joins the quoted folder and name of a `.file` directive, in which bytes outside ASCII are octal escapes.
std::string pathOf(StringRef operands) {
    std::string path;
    for (bool isQuoted = false; !operands.empty();) {
        const char c = operands.front();
        operands = operands.drop_front();
        if (c == '"') {
            isQuoted = !isQuoted;
            if (isQuoted && !path.empty())
                path += '/';
        } else if (unsigned code = 0; c == '\\' && to_integer(operands.take_front(3), code, 8)) {
            path += static_cast<char>(code);
            operands = operands.drop_front(3);
        } else if (c == '\\') {
            path += operands.take_front();
            operands = operands.substr(1);
        } else if (isQuoted) {
            path += c;
        }
    }
    return path;
}

/// The paths by their numbers. PTX names them only at its end.
std::map<StringRef, std::string> filesOf(StringRef code) {
    std::map<StringRef, std::string> files;
    for (const StringRef line : split(code, '\n'))
        if (auto [directive, operands] = getToken(line); directive == ".file")
            files[getToken(operands).first] = pathOf(getToken(operands).second);
    return files;
}

bool isForDebuggers(StringRef word) {
    static const Regex pattern(R"(^(\.file|\.cfi_.*|(\.L|\$L__)(tmp|func_begin|func_end)[0-9]+:)$)");
    return pattern.match(word);
}

std::optional<SourceLine> positionIn(StringRef line, std::map<StringRef, std::string>& files) {
    SourceLine position;
    if (auto [word, operands] = getToken(line); word == ".loc") {
        auto [file, rest] = getToken(operands);
        position.path = files[file];
        to_integer(getToken(rest).first, position.line);
        return position;
    }
    if (line = line.ltrim(); !line.consume_front(lineCommentStart))
        return std::nullopt;
    position.path = line.rsplit(':').first;
    to_integer(line.rsplit(':').second, position.line);
    return position;
}

} // namespace

Listing listFunction(StringRef name, const Function& function) {
    std::string ir;
    raw_string_ostream stream(ir);
    LineWriter writer;
    function.print(stream, &writer);

    static const Regex attachment(", !dbg ![0-9]+");
    std::string plain;
    for (const StringRef line : split(ir, '\n'))
        plain += attachment.sub("", line) + '\n';
    return listCode(name, plain);
}

Listing listCode(StringRef name, StringRef code) {
    std::map<StringRef, std::string> files = filesOf(code);
    Listing listing{name.str(), {{}}};
    SourceLine position;
    bool isDebugSection = false;
    for (const StringRef line : split(code.rtrim('\n'), '\n')) {
        auto [word, operands] = getToken(line);
        if (word == ".section" || word == ".text")
            isDebugSection = operands.ltrim().starts_with(".debug");
        if (std::optional<SourceLine> next = positionIn(line, files)) {
            position = next->line != 0 ? *next : position;
        } else if (!isDebugSection && !isForDebuggers(word)) {
            if (position != listing.parts.back().source)
                listing.parts.push_back({position, ""});
            listing.parts.back().text += line.str() + '\n';
        }
    }
    return listing;
}

} // namespace kiln
