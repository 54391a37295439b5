#pragma once

#include "support/error.h"

#include <dlfcn.h>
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

/// A shared library that stays open, because drivers have threads of their own. Failures are DeviceErrors that begin
/// with its title.
class Library {
public:
    Library(const std::string& file, std::string title)
        : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)), title_(std::move(title)) {
        if (!handle_)
            throw DeviceError(title_ + " could not be loaded (" + dlerror() + ").");
    }

    template <typename Function>
    void find(Function*& function, const char* symbol) const {
        function = reinterpret_cast<Function*>(dlsym(handle_, symbol));
        if (!function)
            throw DeviceError(title_ + " is too old: it lacks " + symbol + ".");
    }

private:
    void* handle_;
    std::string title_;
};

} // namespace kiln
