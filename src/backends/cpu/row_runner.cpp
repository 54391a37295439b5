#include "backends/cpu/row_runner.h"

#include "backends/cpu/interior_search.h"
#include "simd/vectorize.h"
#include "support/error.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cstdlib>

namespace kiln {
namespace {

/// The rows that use what one gang's columns load while it is still in the cache.
constexpr int64_t tileHeight = 32;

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
    : traits(code.traits), object(code.object),
      guard(traits.hasInterior ? object.find<GuardFunction>(guardName) : nullptr),
      interiorRow(traits.hasInterior ? object.find<RowFunction>(interiorRowName) : nullptr),
      generalRow(object.find<RowFunction>(generalRowName)),
      stackedRows(traits.stackedRows > 1 ? object.find<RowFunction>(stackedRowName) : nullptr) {}

RowRunner::RowRunner(const LoadedCode& code, const kiln_launch& launch, kiln_fault& fault, HeapWorkers* workers)
    : code_(code), launch_(launch), workers_(workers), firstFault_(fault) {
    const auto& [width, height, depth] = launch.extent;
    if (code.guard && width >= code.traits.gangSize)
        interior_ = findInterior({{0, 0, 0}, {width - 1, height - 1, depth - 1}},
                                 [&](const Box& box) { return code.guard(launch.arguments, &box); });
    unitShift_ = std::countr_zero(code.traits.gangSize);
    bandHeight_ = code.stackedRows ? tileHeight : 1;
    countUnits();
}

double RowRunner::itemCount() const {
    const auto& [width, height, depth] = launch_.extent;
    return static_cast<double>(width) * static_cast<double>(height * depth);
}

void RowRunner::countUnits() {
    const auto& [width, height, depth] = launch_.extent;
    unitsPerBand_ = ((width - 1) >> unitShift_) + 1;
    bandsPerPlane_ = ((height - 1) >> std::countr_zero<uint64_t>(bandHeight_)) + 1;
    // A launch of more units than this would run for centuries, so only a fault can end it.
    unitCount_ = llvm::SaturatingMultiply<uint64_t>(unitsPerBand_, bandsPerPlane_ * depth);
}

void RowRunner::divide(uint64_t least) {
    while (unitCount_ < least && unitSize() > 1) {
        if (bandHeight_ > 1)
            bandHeight_ /= 2;
        else
            unitShift_--;
        countUnits();
    }
}

bool RowRunner::run(uint64_t begin, uint64_t end) {
    const auto& [width, height, depth] = launch_.extent;
    void* scratch = scratchMemory(code_.traits.scratchBytes);
    std::optional<HeapWorkers::Claim> claim;
    if (workers_ && scratch)
        *static_cast<uint32_t*>(scratch) = claim.emplace(*workers_).first();
    kiln_fault fault;
    Span band = {0, 0, 0, 0, &fault, scratch};
    uint64_t first = begin;
    if (begin >= unitsPerBand_) {
        const uint64_t number = begin / unitsPerBand_;
        band.y = static_cast<int64_t>(number % bandsPerPlane_) * bandHeight_;
        band.z = static_cast<int64_t>(number / bandsPerPlane_);
        first = begin % unitsPerBand_;
    }
    for (uint64_t left = end - begin; left > 0; first = 0) {
        const uint64_t units = std::min(left, unitsPerBand_ - first);
        band.begin = static_cast<int64_t>(first << unitShift_);
        band.end = static_cast<int64_t>(std::min<uint64_t>((first + units) << unitShift_, width));
        if (!(bandHeight_ == 1 ? runRows(band, 1) : runTiles(band))) {
            if (claim)
                claim->keep();
            if (!failed_.exchange(true))
                firstFault_ = fault;
            return false;
        }
        left -= units;
        band.y += bandHeight_;
        if (band.y >= height) {
            band.y = 0;
            band.z++;
        }
    }
    return true;
}

bool RowRunner::runTiles(Span band) const {
    const int64_t bottom = std::min(band.y + bandHeight_, launch_.extent[1]);
    const int64_t stacked = code_.traits.stackedRows;
    for (Span tile = band; tile.begin < band.end; tile.begin = tile.end) {
        tile.end = std::min(tile.begin + code_.traits.gangSize, band.end);
        for (tile.y = band.y; tile.y < bottom;) {
            const int64_t rows = tile.y + stacked <= bottom ? stacked : 1;
            if (!runRows(tile, rows))
                return false;
            tile.y += rows;
        }
    }
    return true;
}

/// Runs the span in one row, or in as many as the code stacks.
bool RowRunner::runRows(const Span& span, int64_t rows) const {
    auto runPart = [&](RowFunction* row, int64_t from, int64_t to, int64_t y) {
        return from == to || row(&launch_, from, to, y, span.z, span.fault, span.scratch);
    };
    auto runGeneral = [&](int64_t from, int64_t to) {
        return llvm::all_of(llvm::seq(span.y, span.y + rows),
                            [&](int64_t y) { return runPart(code_.generalRow, from, to, y); });
    };
    if (!interior_)
        return runGeneral(span.begin, span.end);
    const auto& [first, last] = *interior_;
    const int64_t gang = code_.traits.gangSize;
    const int64_t from = alignedStart(span, std::max(span.begin, first[0])), to = std::min(span.end, last[0] + 1);
    if (to - from < gang || span.y < first[1] || span.y + rows - 1 > last[1] || span.z < first[2] || span.z > last[2])
        return runGeneral(span.begin, span.end);

    RowFunction* interior = rows > 1 ? code_.stackedRows : code_.interiorRow;
    const int64_t whole = from + ((to - from) & -gang);
    if (!runGeneral(span.begin, from) || !runPart(interior, from, whole, span.y))
        return false;
    // One more gang, which overlaps the last, is faster than several of the general code.
    if (code_.traits.repeatable && whole < to && span.end - whole > code_.traits.generalSize)
        return runPart(interior, to - gang, to, span.y) && runGeneral(to, span.end);
    return runGeneral(whole, span.end);
}

/// The first item from x on whose output starts a cache line, supposing that the items write it in their own order.
int64_t RowRunner::alignedStart(const Span& span, int64_t x) const {
    const RegionUse& output = code_.traits.streamed;
    if (output.elementBytes == 0 || itemCount() < code_.traits.streamedItems)
        return x;
    const uint64_t item = static_cast<uint64_t>(span.z * launch_.extent[1] + span.y) * launch_.extent[0] + x;
    const uint64_t address = launch_.arguments[output.slot] + item * output.elementBytes;
    return x + static_cast<int64_t>(-address % cacheLineBytes / output.elementBytes);
}

} // namespace kiln
