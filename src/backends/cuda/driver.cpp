#include "backends/cuda/driver.h"

#include "system/library.h"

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

DriverApi openDriver() {
    const Library library(library_files::cuda, "NVIDIA's driver");
    DriverApi api;
#define KILN_CUDA_FUNCTION(name, symbol, parameters) library.find(api.name, #symbol);
    KILN_CUDA_FUNCTIONS(KILN_CUDA_FUNCTION)
#undef KILN_CUDA_FUNCTION

    int version = 0;
    if (api.driverGetVersion(&version) == constants::success && version < oldestVersion)
        throw DeviceError(llvm::formatv("NVIDIA's driver is too old: it supports CUDA {0}.{1}, and Kiln needs 11.0.",
                                        version / 1000, version % 1000 / 10));
    if (Result result = api.init(0); result != constants::success)
        throw DeviceError("NVIDIA's driver did not start: " + describe(api, result) + ".");
    return api;
}

} // namespace

const DriverApi& driver() {
    return openOnce<openDriver>();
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
