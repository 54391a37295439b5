#include "abi/guard.h"
#include "ir/intrinsics.h"
#include "kiln/diagnostics.h"
#include "runtime/devices.h"
#include "runtime/kernel.h"

using namespace kiln;

namespace {

static_assert(std::size(kiln_fault{}.words) == maxFaultWords);

class CallbackOracle final : public clr::Oracle {
public:
    CallbackOracle(kiln_clr callback, void* context) : callback_(callback), context_(context) {}

    std::string ask(clr::Question question, int32_t first, int32_t second) override {
        kiln_bytes answer{};
        if (!callback_(context_, static_cast<int32_t>(question), first, second, &answer))
            throw clr::QuestionFailed();
        return {answer.data, static_cast<size_t>(answer.size)};
    }

private:
    kiln_clr callback_;
    void* context_;
};

} // namespace

kiln_status kiln_device_open(const char* id, kiln_device** device) {
    return guard([&] { *device = reinterpret_cast<kiln_device*>(&openDevice(id)); });
}

kiln_status kiln_device_at(int32_t index, kiln_device** device) {
    return guard([&] { *device = reinterpret_cast<kiln_device*>(deviceAt(index)); });
}

const kiln_device_info* kiln_device_describe(kiln_device* device) {
    return &unwrap(device).info();
}

kiln_status kiln_kernel_compile(kiln_device* device, const kiln_request* request, kiln_clr clr, void* context,
                                kiln_kernel** kernel) {
    return guard([&] {
        CallbackOracle oracle(clr, context);
        *kernel = reinterpret_cast<kiln_kernel*>(std::make_unique<Kernel>(unwrap(device), *request, oracle).release());
    });
}

kiln_status kiln_kernel_inspect(kiln_device* device, const kiln_request* request, kiln_clr clr, void* context,
                                kiln_kernel** kernel, kiln_bytes* findings) {
    thread_local std::string last;
    return guard([&] {
        CallbackOracle oracle(clr, context);
        auto inspected = std::make_unique<Kernel>(unwrap(device), *request, oracle, &last);
        *kernel = reinterpret_cast<kiln_kernel*>(inspected.release());
        *findings = view(last);
    });
}

void kiln_kernel_release(kiln_kernel* kernel) {
    delete &unwrap(kernel);
}

kiln_bytes kiln_kernel_plan(kiln_kernel* kernel) {
    return view(unwrap(kernel).plan());
}

kiln_status kiln_kernel_site(kiln_kernel* kernel, uint32_t site, kiln_bytes* report) {
    return guard([&] { *report = keepUntilNextCall(unwrap(kernel).report(site)); });
}

kiln_status kiln_kernel_run(kiln_kernel* kernel, const kiln_launch* launch, kiln_fault* fault) {
    return guard([&] { return unwrap(kernel).run(*launch, *fault) ? KILN_OK : KILN_FAULTED; });
}
