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

/// The arguments that are passed by value: 64-bit words, which the code calls w0, w1 and so on, and behind them in GLSL
/// 32-bit halves, h0, h1 and so on.
struct ByValue {
    unsigned words = 0;
    unsigned halves = 0;
};

/// A kernel whose code is printed.
struct Printed {
    std::string callees = {};
    std::string body = {};
    ByValue passed = {};
    std::vector<Array> arrays;
    const GroupShape& group;
};

std::string writeGlsl(const Printed& kernel, const Target& target);
std::string writeOpenCl(const Printed& kernel, const Target& target);

} // namespace kiln::shader
