#include "backends/cuda/driver.h"

#include "support/error.h"

#include <dlfcn.h>
#include <variant>

namespace kiln::cuda {
namespace {

/// CUDA 11.0, the first to read the PTX that Kiln emits.
constexpr int oldestVersion = 11000;

std::string describe(const DriverApi& api, Result result) {
    const char* name = nullptr;
    const char* text = nullptr;
    if (api.getErrorName(result, &name) != constants::success ||
        api.getErrorString(result, &text) != constants::success)
        return llvm::formatv("error {0}", result);
    return llvm::formatv("{0} ({1})", text, name);
}

/// The driver, or why there is none. The library stays open, because it has threads of its own.
std::variant<DriverApi, std::string> openDriver() {
    void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return llvm::formatv("NVIDIA's driver could not be loaded ({0}).", dlerror()).str();

    DriverApi api;
#define KILN_CUDA_FUNCTION(name, symbol, parameters)                                                                   \
    api.name = reinterpret_cast<decltype(api.name)>(dlsym(library, #symbol));                                          \
    if (!api.name)                                                                                                     \
        return "NVIDIA's driver is too old: it lacks " #symbol ".";
    KILN_CUDA_FUNCTIONS(KILN_CUDA_FUNCTION)
#undef KILN_CUDA_FUNCTION

    int version = 0;
    if (api.driverGetVersion(&version) == constants::success && version < oldestVersion)
        return llvm::formatv("NVIDIA's driver is too old: it supports CUDA {0}.{1}, and Kiln needs 11.0.",
                             version / 1000, version % 1000 / 10)
            .str();
    if (Result result = api.init(0); result != constants::success)
        return "NVIDIA's driver did not start: " + describe(api, result) + ".";
    return api;
}

} // namespace

const DriverApi& driver() {
    // Never destroyed: finalisers and other threads may still call while the process exits.
    static const auto& opened = *new std::variant(openDriver());
    if (const auto* reason = std::get_if<std::string>(&opened))
        throw DeviceError(*reason);
    return std::get<DriverApi>(opened);
}

void check(Result result, std::string_view who, std::string_view action) {
    if (result != constants::success)
        throw DeviceError(llvm::formatv("{0} could not {1}: {2}.", who, action, describe(driver(), result)));
}

Context::Context(int device, std::string id) : id_(std::move(id)) {
    check(driver().primaryCtxRetain(&handle_, device), "create a context");
}

CUctx_st* Context::enter() const noexcept {
    CUctx_st* current = nullptr;
    driver().ctxGetCurrent(&current);
    if (current == handle_)
        return nullptr;
    driver().ctxSetCurrent(handle_);
    return current;
}

Context::Scope::Scope(const Context& context) : replaced_(context.enter()) {}

Context::Scope::~Scope() {
    if (replaced_)
        driver().ctxSetCurrent(replaced_);
}

} // namespace kiln::cuda
