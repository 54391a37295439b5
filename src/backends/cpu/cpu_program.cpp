#include "backends/cpu/cpu_program.h"

#include "backends/cpu/scheduler.h"

namespace kiln {
namespace {

class CpuProgram final : public Program {
public:
    CpuProgram(const CpuCode& code, const Signature& signature, ThreadPool& pool)
        : code_(code), scheduler_(pool, code.traits), allocatingThreads_(signature.allocates() ? pool.size() : 0) {}

    bool run(const Launch& launch, Fault& fault) override {
        std::optional<HeapWorkers> workers;
        if (launch.heap)
            workers.emplace(*launch.heap, allocatingThreads_, code_.traits.gangSize);
        RowRunner runner(code_, launch, fault, workers && allocatingThreads_ > 0 ? &*workers : nullptr);
        scheduler_.run(runner);
        return !runner.failed();
    }

private:
    LoadedCode code_;
    Scheduler scheduler_;
    unsigned allocatingThreads_;
};

} // namespace

std::shared_ptr<Program> loadCpuProgram(const CpuCode& code, const Signature& signature, ThreadPool& pool) {
    return std::make_shared<CpuProgram>(code, signature, pool);
}

} // namespace kiln
