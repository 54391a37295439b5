#pragma once

#include "backends/cpu/cpu_code.h"
#include "backends/cpu/heap_workers.h"
#include "backends/cpu/loaded_object.h"

#include <atomic>
#include <optional>

namespace kiln {

/// A CpuCode, ready to run.
struct LoadedCode {
    explicit LoadedCode(const CpuCode& code);

    CodeTraits traits;
    LoadedObject object;
    GuardFunction* guard;
    RowFunction* interiorRow;
    RowFunction* generalRow;
};

/// One launch, cut into numbered units that any thread may run. A unit is a gang's worth of one row, or less where
/// there would otherwise be too few for all threads.
class RowRunner {
public:
    /// `workers` is for a kernel that makes objects.
    RowRunner(const LoadedCode& code, const kiln_launch& launch, kiln_fault& fault, HeapWorkers* workers = nullptr);

    double itemCount() const;

    /// Cuts the launch anew, into at least `least` units if it has that many items.
    void divide(uint64_t least);
    uint64_t unitCount() const { return unitCount_; }
    int64_t unitSize() const { return int64_t{1} << unitShift_; }

    /// Runs the units from `begin` up to `end`, and returns false if an item failed.
    bool run(uint64_t begin, uint64_t end);

    bool failed() const { return failed_; }

private:
    void setUnitShift(unsigned shift);
    bool runRow(int64_t begin, int64_t end, int64_t y, int64_t z, kiln_fault& fault, void* scratch) const;

    const LoadedCode& code_;
    const kiln_launch& launch_;
    HeapWorkers* workers_;
    std::optional<Box> interior_;
    unsigned unitShift_ = 0;
    uint64_t unitsPerRow_ = 0;
    uint64_t unitCount_ = 0;
    kiln_fault& firstFault_;
    std::atomic<bool> failed_ = false;
};

} // namespace kiln
