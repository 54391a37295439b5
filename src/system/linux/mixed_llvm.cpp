#include "system/mixed_llvm.h"

#include "support/error.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Path.h>

#include <dlfcn.h>
#include <link.h>

#include <span>

namespace kiln {
namespace {

/// The LLVM that a loaded library is or depends on, or null.
const link_map* llvmOf(const char* library) {
    void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return nullptr;
    llvm::scope_exit close([&] { dlclose(handle); });
    Dl_info unused;
    void* found = nullptr;
    const void* function = dlsym(handle, "LLVMContextCreate");
    return function && dladdr1(function, &unused, &found, RTLD_DL_LINKMAP) ? static_cast<link_map*>(found) : nullptr;
}

struct LoadedLibrary {
    std::string file;
    uintptr_t begin = 0;
    uintptr_t end = 0;
};

std::vector<LoadedLibrary> loadedLibraries() {
    std::vector<LoadedLibrary> all;
    auto add = [](dl_phdr_info* info, size_t, void* list) {
        LoadedLibrary library = {info->dlpi_name, info->dlpi_addr, info->dlpi_addr};
        for (const ElfW(Phdr) & segment : std::span(info->dlpi_phdr, info->dlpi_phnum))
            library.end = std::max<uintptr_t>(library.end, library.begin + segment.p_vaddr + segment.p_memsz);
        // The program has no name.
        if (!library.file.empty())
            static_cast<std::vector<LoadedLibrary>*>(list)->push_back(std::move(library));
        return 0;
    };
    dl_iterate_phdr(add, &all);
    return all;
}

uintptr_t dynamicEntry(const link_map& library, ElfW(Sxword) tag) {
    for (const ElfW(Dyn)* entry = library.l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/// Where the dynamic linker has bound the library's references to data of the namespace `llvm`.
std::vector<uintptr_t> boundAddresses(const link_map& library) {
    const auto* symbols = reinterpret_cast<const ElfW(Sym)*>(dynamicEntry(library, DT_SYMTAB));
    const auto* names = reinterpret_cast<const char*>(dynamicEntry(library, DT_STRTAB));
    const std::span relocations(reinterpret_cast<const ElfW(Rela)*>(dynamicEntry(library, DT_RELA)),
                                dynamicEntry(library, DT_RELASZ) / sizeof(ElfW(Rela)));
    std::vector<uintptr_t> addresses;
    for (const ElfW(Rela) & relocation : relocations.subspan(dynamicEntry(library, DT_RELACOUNT)))
        if (llvm::StringRef(names + symbols[ELF64_R_SYM(relocation.r_info)].st_name).contains("4llvm"))
            addresses.push_back(*reinterpret_cast<const uintptr_t*>(library.l_addr + relocation.r_offset));
    return addresses;
}

} // namespace

void refuseMixedLlvm(const std::string& id, const char* library) {
    const link_map* own = llvmOf(library);
    if (!own)
        return;
    std::optional<std::vector<uintptr_t>> bound;
    for (const LoadedLibrary& other : loadedLibraries()) {
        const link_map* theirs = llvmOf(other.file.c_str());
        if (!theirs || theirs == own)
            continue;
        if (!bound)
            bound = boundAddresses(*own);
        if (llvm::any_of(*bound, [&](uintptr_t address) { return address >= other.begin && address < other.end; }))
            throw DeviceError(llvm::formatv(
                "{0} cannot be used in this process: its driver's {1} has been linked to parts of {2}, which was "
                "loaded earlier, and would crash. Get this device before any other that uses LLVM, or install drivers "
                "with one version of it.",
                id, llvm::sys::path::filename(own->l_name), llvm::sys::path::filename(theirs->l_name)));
    }
}

} // namespace kiln
