#include "shader/dialect.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln::shader {
namespace {

bool isNameLetter(char letter) {
    return isAlnum(letter) || letter == '_';
}

void addNames(StringRef code, DenseSet<StringRef>& names) {
    while (!(code = code.drop_until(isNameLetter)).empty()) {
        names.insert(code.take_while(isNameLetter));
        code = code.drop_while(isNameLetter);
    }
}

} // namespace

void Prelude::define(const Twine& name, const Twine& text) {
    definitions_.emplace_back(name.str(), (text + "\n").str());
}

void Prelude::macro(const Twine& head, const Twine& expansion) {
    const std::string text = head.str();
    define(StringRef(text).take_while(isNameLetter), "#define " + text + " " + expansion);
}

std::string Prelude::neededBy(StringRef code) const {
    DenseSet<StringRef> names;
    addNames(code, names);
    std::string needed;
    for (const auto& [name, text] : reverse(definitions_))
        if (names.contains(name)) {
            needed.insert(0, text);
            addNames(text, names);
        }
    return needed;
}

} // namespace kiln::shader
