#pragma once

#include "backends/cpu/better_code.h"
#include "backends/cpu/specialize.h"

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>

namespace kiln {

/// Runs a kernel's general program until it has spent a while on launches with the same useful slots, and then one
/// that is compiled for their values. Both give the same results.
class SpecializingProgram final : public Program {
public:
    using Specializer = std::function<std::shared_ptr<Program>(const SlotConstants& constants)>;

    SpecializingProgram(std::shared_ptr<Program> general, std::vector<UsefulSlot> slots, Specializer specializer,
                        std::chrono::nanoseconds patience, Compiling compiling)
        : general_(std::move(general)), slots_(std::move(slots)), specializer_(std::move(specializer)),
          patience_(patience), compiling_(compiling) {}

    bool run(const Launch& launch, Fault& fault) override;

private:
    using Constants = SlotConstants;

    struct Variant {
        Constants constants;
        std::shared_ptr<Program> program;
    };

    void noteTime(const Constants& constants, std::chrono::nanoseconds time);
    void adoptNext();
    Program* find(const Constants& constants) const;

    const std::shared_ptr<Program> general_;
    const std::vector<UsefulSlot> slots_;
    const Specializer specializer_;
    const std::chrono::nanoseconds patience_;
    const Compiling compiling_;

    /// Those below the count never change again.
    std::array<Variant, 4> variants_;
    std::atomic<size_t> variantCount_ = 0;

    std::mutex mutex_;
    /// The program of the first variant that is not yet counted.
    BetterCode next_;
    /// The time spent on each of the sets of constants that were seen last.
    llvm::SmallVector<std::pair<Constants, std::chrono::nanoseconds>, 0> spent_;
};

} // namespace kiln
