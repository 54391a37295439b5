#include "system/library.h"

#include <llvm/Support/Path.h>

#include <dlfcn.h>

namespace kiln {

const char* const library_files::cuda = "libcuda.so.1";
const char* const library_files::vulkan = "libvulkan.so.1";
const char* const library_files::openCl = "libOpenCL.so.1";
const char* const library_files::lavapipe = "libvulkan_lvp.so";
const char* const library_files::sleef = "libkiln_sleef.so";
const char* const library_files::glslang = "libkiln_glslang.so";
const char* const library_files::glslangLimits = "libkiln_glslang_limits.so";

std::string besideKiln(const char* file) {
    llvm::SmallString<256> path(libraryAt(reinterpret_cast<void*>(besideKiln)));
    llvm::sys::path::remove_filename(path);
    llvm::sys::path::append(path, file);
    return path.str().str();
}

std::string libraryAt(const void* address) {
    Dl_info found = {};
    return dladdr(address, &found) && found.dli_fname ? found.dli_fname : "";
}

void* findInProcess(const char* symbol) {
    return dlsym(RTLD_DEFAULT, symbol);
}

Library::Library(const std::string& file, std::string title)
    : handle_(dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)), title_(std::move(title)) {
    if (!handle_)
        throw DeviceError(title_ + " could not be loaded (" + dlerror() + ").");
}

void* Library::findOrNull(const char* symbol) const {
    return dlsym(handle_, symbol);
}

} // namespace kiln
