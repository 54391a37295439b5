#include "backends/cpu/cpu_program.h"

#include "backends/cpu/scheduler.h"

namespace kiln {
namespace {

class CpuProgram final : public Program {
public:
    CpuProgram(const CpuCode& code, ThreadPool& pool) : code_(code), scheduler_(pool, code.traits) {}

    bool run(const Launch& launch, Fault& fault) override {
        RowRunner runner(code_, launch, fault);
        scheduler_.run(runner);
        return !runner.failed();
    }

private:
    LoadedCode code_;
    Scheduler scheduler_;
};

} // namespace

std::shared_ptr<Program> loadCpuProgram(const CpuCode& code, ThreadPool& pool) {
    return std::make_shared<CpuProgram>(code, pool);
}

} // namespace kiln
