#pragma once

#include "shader/arrays.h"
#include "shader/target.h"

namespace kiln::shader {

/// Definitions of names, of which a shader gets those that it uses.
class Prelude {
public:
    /// A definition may use the names of earlier ones.
    void define(const llvm::Twine& name, const llvm::Twine& text);

    /// `#define HEAD EXPANSION`
    void macro(const llvm::Twine& head, const llvm::Twine& expansion);

    std::string neededBy(llvm::StringRef code) const;

private:
    std::vector<std::pair<std::string, std::string>> definitions_;
};

/// A kernel whose code is printed.
struct Printed {
    std::string callees = {};
    std::string body = {};
    /// The argument words that are passed by value.
    unsigned words = 0;
    std::vector<Array> arrays;
    const GroupShape& group;
};

std::string writeGlsl(const Printed& kernel, const Target& target);
std::string writeOpenCl(const Printed& kernel, const Target& target);

} // namespace kiln::shader
