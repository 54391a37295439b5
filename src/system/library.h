#pragma once

#include "support/error.h"

#include <string>
#include <variant>

namespace kiln {

/// What `open` returns on the first call. If it threw a DeviceError, every call throws that.
/// The result is never destroyed: finalisers and other threads may still use a driver while the process exits.
template <auto open>
const auto& openOnce() {
    using Opened = std::variant<decltype(open()), DeviceError>;
    static const Opened& opened = *[] {
        try {
            return new Opened(open());
        } catch (const DeviceError& error) {
            return new Opened(error);
        }
    }();
    if (opened.index() == 1)
        throw DeviceError(std::get<1>(opened));
    return std::get<0>(opened);
}

/// The path of a file in the folder that holds Kiln's own library.
std::string besideKiln(const char* file);

/// The path of the loaded library in which the address lies, or an empty string.
std::string libraryAt(const void* address);

/// A symbol that the whole process sees, such as one of the C library, or null.
void* findInProcess(const char* symbol);

/// A shared library that stays open, because drivers have threads of their own. Failures are DeviceErrors that begin
/// with its title. LLVM's DynamicLibrary would make the symbols global, and drivers would bind to each other's.
class Library {
public:
    Library(const std::string& file, std::string title);

    void* findOrNull(const char* symbol) const;

    template <typename Function>
    void find(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(findOrNull(symbol));
        if (!function)
            throw DeviceError(title_ + " is too old: it lacks " + symbol + ".");
    }

private:
    void* handle_;
    std::string title_;
};

/// What this system calls the libraries that Kiln opens.
namespace library_files {
extern const char* const cuda;
extern const char* const vulkan;
extern const char* const openCl;
extern const char* const lavapipe;
extern const char* const sleef;
extern const char* const glslang;
extern const char* const glslangLimits;
} // namespace library_files

} // namespace kiln
