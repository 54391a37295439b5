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
    RowFunction* stackedRows;
};

/// One launch, cut into numbered units that any thread may run. A unit is a gang's worth of one band of rows, or less
/// where there would otherwise be too few for all threads. A band is one row, unless rows share what they load.
class RowRunner {
public:
    /// `workers` is for a kernel that makes objects.
    RowRunner(const LoadedCode& code, const kiln_launch& launch, kiln_fault& fault, HeapWorkers* workers = nullptr);

    double itemCount() const;

    /// Cuts the launch anew, into at least `least` units if it has that many items.
    void divide(uint64_t least);
    uint64_t unitCount() const { return unitCount_; }
    int64_t unitSize() const { return bandHeight_ << unitShift_; }

    /// Runs the units from `begin` up to `end`, and returns false if an item failed.
    bool run(uint64_t begin, uint64_t end);

    bool failed() const { return failed_; }

private:
    /// The items from `begin` up to `end` of the row (y, z), and what a thread runs them with.
    struct Span {
        int64_t begin, end, y, z;
        kiln_fault* fault;
        void* scratch;
    };

    void countUnits();
    bool runTiles(Span band) const;
    bool runRows(const Span& span, int64_t rows) const;
    int64_t alignedStart(const Span& span, int64_t x) const;

    const LoadedCode& code_;
    const kiln_launch& launch_;
    HeapWorkers* workers_;
    std::optional<Box> interior_;
    unsigned unitShift_ = 0;
    int64_t bandHeight_ = 1;
    uint64_t unitsPerBand_ = 0;
    uint64_t bandsPerPlane_ = 0;
    uint64_t unitCount_ = 0;
    kiln_fault& firstFault_;
    std::atomic<bool> failed_ = false;
};

} // namespace kiln
