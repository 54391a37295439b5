#include "backends/cpu/row_runner.h"

#include "backends/cpu/interior_search.h"
#include "simd/vectorize.h"
#include "support/error.h"

#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cstdlib>

namespace kiln {
namespace {

/// This thread's memory for the private arrays that are too large for its stack.
void* scratchMemory(uint64_t bytes) {
    if (bytes == 0)
        return nullptr;
    thread_local std::unique_ptr<void, decltype(&std::free)> memory(nullptr, std::free);
    thread_local uint64_t size = 0;
    if (size < bytes) {
        memory.reset(std::aligned_alloc(scratchAlignment, llvm::alignTo(bytes, scratchAlignment)));
        size = memory ? bytes : 0;
        if (!memory)
            throw DeviceError("There is not enough memory for the " + std::to_string(bytes) +
                              " bytes of local variables that this kernel needs on each thread.");
    }
    return memory.get();
}

} // namespace

LoadedCode::LoadedCode(const CpuCode& code)
    : traits(code.traits), object(code.object), guard(object.find<GuardFunction>(guardName)),
      interiorRow(object.find<RowFunction>(interiorRowName)), generalRow(object.find<RowFunction>(generalRowName)) {}

RowRunner::RowRunner(const LoadedCode& code, const kiln_launch& launch, kiln_fault& fault, HeapWorkers* workers)
    : code_(code), launch_(launch), workers_(workers), firstFault_(fault) {
    const auto& [width, height, depth] = launch.extent;
    if (width >= code.traits.gangSize)
        interior_ = findInterior({{0, 0, 0}, {width - 1, height - 1, depth - 1}},
                                 [&](const Box& box) { return code.guard(launch.arguments, &box); });
    setUnitShift(std::countr_zero(code.traits.gangSize));
}

double RowRunner::itemCount() const {
    const auto& [width, height, depth] = launch_.extent;
    return static_cast<double>(width) * static_cast<double>(height * depth);
}

void RowRunner::setUnitShift(unsigned shift) {
    const auto& [width, height, depth] = launch_.extent;
    unitShift_ = shift;
    unitsPerRow_ = ((width - 1) >> shift) + 1;
    // A launch of more units than this would run for centuries, so only a fault can end it.
    unitCount_ = llvm::SaturatingMultiply<uint64_t>(unitsPerRow_, height * depth);
}

void RowRunner::divide(uint64_t least) {
    while (unitCount_ < least && unitShift_ > 0)
        setUnitShift(unitShift_ - 1);
}

bool RowRunner::run(uint64_t begin, uint64_t end) {
    const auto& [width, height, depth] = launch_.extent;
    void* scratch = scratchMemory(code_.traits.scratchBytes);
    std::optional<HeapWorkers::Claim> claim;
    if (workers_ && scratch)
        *static_cast<uint32_t*>(scratch) = claim.emplace(*workers_).first();
    int64_t y = 0, z = 0;
    uint64_t first = begin;
    if (begin >= unitsPerRow_) {
        const uint64_t row = begin / unitsPerRow_;
        y = static_cast<int64_t>(row % height);
        z = static_cast<int64_t>(row / height);
        first = begin % unitsPerRow_;
    }
    for (uint64_t left = end - begin; left > 0; first = 0) {
        const uint64_t units = std::min(left, unitsPerRow_ - first);
        const uint64_t rowEnd = std::min<uint64_t>((first + units) << unitShift_, width);
        kiln_fault fault;
        if (!runRow(static_cast<int64_t>(first << unitShift_), static_cast<int64_t>(rowEnd), y, z, fault, scratch)) {
            if (!failed_.exchange(true))
                firstFault_ = fault;
            return false;
        }
        left -= units;
        if (++y == height) {
            y = 0;
            z++;
        }
    }
    return true;
}

bool RowRunner::runRow(int64_t begin, int64_t end, int64_t y, int64_t z, kiln_fault& fault, void* scratch) const {
    auto runPart = [&](RowFunction* row, int64_t from, int64_t to) {
        return from == to || row(launch_.arguments, from, to, y, z, &fault, scratch);
    };
    if (interior_) {
        const auto& [first, last] = *interior_;
        const int64_t from = std::max(begin, first[0]);
        const int64_t count = (std::min(end, last[0] + 1) - from) & -int64_t{code_.traits.gangSize};
        if (count > 0 && y >= first[1] && y <= last[1] && z >= first[2] && z <= last[2])
            return runPart(code_.generalRow, begin, from) && runPart(code_.interiorRow, from, from + count) &&
                   runPart(code_.generalRow, from + count, end);
    }
    return runPart(code_.generalRow, begin, end);
}

} // namespace kiln
