#include "backends/cpu/cpu_program.h"

#include "backends/cpu/group_rows.h"
#include "backends/cpu/scheduler.h"
#include "device/watch.h"

namespace kiln {
namespace {

class CpuProgram final : public Program {
public:
    CpuProgram(const CpuCode& code, const Signature& signature, ThreadPool& pool)
        : code_(code), scheduler_(pool, code.traits), signature_(signature),
          allocatingThreads_(signature.allocates() ? pool.size() : 0) {}

    bool run(const Launch& launch, Fault& fault) override {
        if (!signature_.group)
            return runRows(launch, fault, code_.traits.gangSize);
        llvm::SmallVector<uint64_t, 32> arguments;
        return runRows(launchOfGroups(launch, signature_, arguments), fault, signature_.group.itemCount());
    }

private:
    bool runRows(const Launch& launch, Fault& fault, unsigned workersPerThread) {
        std::optional<HeapWorkers> workers;
        if (launch.heap)
            workers.emplace(*launch.heap, allocatingThreads_, workersPerThread);
        RowRunner runner(code_, launch, fault, workers && allocatingThreads_ > 0 ? &*workers : nullptr);
        if (!launch.watch) {
            scheduler_.run(runner);
        } else if (!scheduler_.run(runner, *launch.watch) && !runner.failed()) {
            fault = Watch::cancellation();
            return false;
        }
        if (!runner.failed())
            Watch::finish(launch);
        return !runner.failed();
    }

    LoadedCode code_;
    Scheduler scheduler_;
    Signature signature_;
    unsigned allocatingThreads_;
};

} // namespace

std::shared_ptr<Program> loadCpuProgram(const CpuCode& code, const Signature& signature, ThreadPool& pool) {
    return std::make_shared<CpuProgram>(code, signature, pool);
}

} // namespace kiln
