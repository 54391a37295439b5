#include "support/dump.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdlib>
#include <fstream>

namespace kiln {

constexpr const char* variable = "KILN_DUMP";

bool Dump::isRequested() {
    const char* folder = std::getenv(variable);
    return folder && *folder;
}

bool Dump::areLinesRequested() {
    static const bool isRequested = [] {
        const llvm::StringRef lines = std::getenv("KILN_LINES"), perfMap = std::getenv("DOTNET_PerfMapEnabled");
        return lines.empty() ? perfMap == "1" || perfMap == "2" : lines != "0";
    }();
    return isRequested;
}

Dump::Dump(llvm::StringRef kernelName) {
    const char* folder = std::getenv(variable);
    if (!isRequested() || llvm::sys::fs::create_directories(folder))
        return;
    std::string name = kernelName.take_back(150).str();
    std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c) && c != '-'; }, '_');
    prefix_ = std::string(folder) + "/" + name;
}

void Dump::optimized(llvm::Function& item) {
    if (observer_)
        observer_->optimized(item);
}

void Dump::widened(unsigned width) {
    if (observer_)
        observer_->widened(width);
}

void Dump::afterPass(llvm::StringRef pass, const llvm::Module& module) {
    if (prefix_.empty())
        return;
    std::string ir;
    llvm::raw_string_ostream(ir) << module;
    if (ir == lastIr_)
        return;
    file(pass.str() + ".ll", ir);
    lastIr_ = std::move(ir);
}

void Dump::file(llvm::StringRef name, llvm::StringRef contents) {
    if (observer_)
        observer_->file(name, contents);
    else if (enabled())
        std::ofstream(llvm::formatv("{0}.{1,0+2}-{2}", prefix_, count_++, name).str()) << std::string_view(contents);
}

} // namespace kiln
