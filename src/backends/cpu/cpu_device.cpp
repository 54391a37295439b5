#include "backends/cpu/cpu_device.h"

#include "backends/cpu/compile.h"
#include "backends/cpu/cpu_memory.h"
#include "backends/cpu/cpu_program.h"
#include "backends/cpu/group_memory.h"
#include "backends/cpu/host.h"
#include "backends/cpu/machine_code.h"
#include "backends/cpu/racing_program.h"
#include "backends/cpu/specializing_program.h"
#include "backends/cpu/thresholds.h"
#include "support/compiler_stack.h"
#include "support/error.h"
#include "system/process.h"

namespace kiln {
namespace {

/// A few times what compiling the kernel again would take.
std::chrono::microseconds timeBeforeSpecializing(const CpuCode& code) {
    if (thresholds().isEager)
        return {};
    return std::chrono::milliseconds(50) + std::chrono::microseconds(10) * code.source.size();
}

Compiling compiling() {
    return thresholds().isEager ? Compiling::InLaunch : Compiling::InBackground;
}

/// The host's processor, or the lesser one that KILN_CPU names.
Processor chosenProcessor() {
    Processor host = Processor::host();
    const char* name = std::getenv("KILN_CPU");
    if (!name || !*name)
        return host;
    const Processor named = processorNamed(name);
    for (llvm::StringRef feature : llvm::split(named.features, ','))
        if (feature.consume_front("+") && host.lacks(feature))
            throw ArgumentError(
                llvm::formatv("KILN_CPU is '{0}', which needs {1}; this processor has none.", name, feature));
    return named;
}

class CpuDevice final : public Device {
public:
    const kiln_device_info& info() const override { return info_; }

    std::string target() const override {
        return processor_.name + ' ' + processor_.features + (thresholds().isEager ? " eager" : "");
    }

    std::string compile(llvm::Module& module, const Signature& signature, const Options& options, Dump& dump) override {
        return compileForCpu(module, signature, options, processor_, dump).serialize();
    }

    std::shared_ptr<Program> load(std::string_view bytes, const Signature& signature) override {
        const CpuCode code = CpuCode::parse(bytes);
        std::shared_ptr<Program> general = loadWithRival(code, signature);
        if (code.usefulSlots.empty())
            return general;
        auto specializer = [this, code, signature](const SlotConstants& constants) {
            const CpuCode special =
                onCompilerStack([&] { return recompileFor(constants, code, signature, processor_); });
            return loadWithRival(special, signature);
        };
        return std::make_shared<SpecializingProgram>(general, code.usefulSlots, specializer,
                                                     timeBeforeSpecializing(code), compiling());
    }

    MemorySystem& memory() override { return cpuMemory(); }

private:
    std::shared_ptr<Program> loadWithRival(const CpuCode& code, const Signature& signature) {
        std::shared_ptr<Program> favourite = loadCpuProgram(code, signature, pool_);
        if (code.traits.rivalWidth == 0)
            return favourite;
        auto makeRival = [this, code, signature] {
            const CpuCode rival = onCompilerStack([&] { return compileRival(code, signature, processor_); });
            return loadCpuProgram(rival, signature, pool_);
        };
        // Code that is about to be specialised is not worth a race.
        return std::make_shared<RacingProgram>(favourite, makeRival, 3 * timeBeforeSpecializing(code) / 2, compiling());
    }

    Processor processor_ = chosenProcessor();
    ThreadPool pool_{usableCores()};
    std::string name_ = "CPU (" + processor_.name + ')';
    kiln_device_info info_ = {.id = "cpu",
                              .name = name_.c_str(),
                              .memory_bytes = static_cast<int64_t>(cpuMemoryBytes()),
                              .compute_units = static_cast<int32_t>(pool_.size()),
                              .lanes = static_cast<int32_t>(processor_.vectorBits() / 32),
                              .is_hardware_gpu = 0,
                              .max_group_size = 1024,
                              .max_shared_bytes = cpuMaxSharedBytes,
                              .subgroup_size = 32};
};

} // namespace

Device& cpuDevice() {
    // Never destroyed, because other threads may still be launching while the process exits.
    static auto* device = new CpuDevice;
    return *device;
}

} // namespace kiln
