#include "inspect/remarks.h"

#include "inspect/regions.h"
#include "ir/accesses.h"
#include "simd/access_groups.h"
#include "simd/item_copy.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln {
namespace {

/// Further apart than this, neighbouring items share little of a cache line or of a GPU's sector.
constexpr int64_t longestDenseStride = 32;
/// Shapes are the same at every width but 1.
constexpr unsigned anyWidth = 8;

/// Whether `loop` is, or is in, the copy that runs only where an item is about to fail.
bool isCold(const Loop* loop) {
    for (; loop; loop = loop->getParentLoop())
        if (findOptionMDForLoop(loop, "kiln.loop.checked"))
            return true;
    return false;
}

/// Null for the limits of the stack and the heap, which come with what other remarks name.
const char* whatIsChecked(SiteKind kind) {
    switch (kind) {
    case SiteKind::Null: return "that a reference is not null";
    case SiteKind::Index:
    case SiteKind::ArrayIndex: return "that an index is in range";
    case SiteKind::DivideByZero: return "that a divisor is not zero";
    case SiteKind::Overflow: return "that arithmetic does not overflow";
    case SiteKind::InvalidCast:
    case SiteKind::ArrayTypeMismatch: return "the type of an object";
    case SiteKind::HostThrow:
    case SiteKind::ThrowObject: return "whether to throw";
    default: return nullptr;
    }
}

class Reviewer {
public:
    Reviewer(const Signature& signature, SiteKinds siteKinds) : signature_(signature), siteKinds_(siteKinds) {}

    std::set<Remark> review(Function& item) {
        const LoopInfo loops{DominatorTree(item)};
        for (Instruction& instruction : instructions(item))
            if (const Loop* loop = loops.getLoopFor(instruction.getParent()); !isCold(loop))
                reviewAlone(instruction, loop != nullptr);

        ItemCopy copy(item, signature_.rank, Lanes::All);
        copy.prepareFor(anyWidth);
        const BlockOrder order(copy.function());
        const Shapes shapes(order);
        LikelyStrides strides(shapes);
        for (Instruction& instruction : instructions(copy.function()))
            if (isa<LoadInst, StoreInst>(instruction) && !isCold(order.loops()[instruction.getParent()]))
                reviewAccess(instruction, strides);
        for (const Loop* loop : order.loops().getLoopsInPreorder())
            if (shapes.isDivergent(loop) && !isCold(loop))
                reviewDivergent(*loop);
        return std::move(remarks_);
    }

private:
    void add(const Instruction& at, Remark::Kind kind, std::string message, int32_t region = -1) {
        remarks_.insert({nearestLine(at), kind, region, std::move(message)});
    }

    /// An instruction that was hoisted or merged has lost its line, but what it computes with may have one.
    static SourceLine nearestLine(const Instruction& at) {
        constexpr size_t mostVisited = 16;
        SetVector<const Instruction*> near;
        near.insert(&at);
        for (size_t i = 0; i < std::min(near.size(), mostVisited); i++) {
            if (std::optional<SourceLine> line = sourceLineOf(*near[i]))
                return *line;
            for (const Value* operand : near[i]->operand_values())
                if (const auto* source = dyn_cast<Instruction>(operand))
                    near.insert(source);
        }
        return {};
    }

    std::optional<int32_t> regionAt(const Value* pointer) const {
        for (const Value* object : objectsOf(pointer))
            if (std::optional<uint32_t> region = regionOf(object, signature_))
                return *region;
        return std::nullopt;
    }

    void reviewAlone(Instruction& instruction, bool isInLoop) {
        Value* address = accessedPointer(instruction);
        if (const auto* check = dyn_cast<CheckCall>(&instruction)) {
            const auto* site = dyn_cast<ConstantInt>(check->site());
            if (const char* what = whatIsChecked(site ? siteKinds_(site->getZExtValue()) : SiteKind::ThrowObject))
                add(instruction, Remark::CheckKept,
                    formatv("check kept: each {0} tests {1}", isInLoop ? "iteration" : "item", what));
        } else if (takesArena(instruction, signature_)) {
            add(instruction, Remark::Allocates, "allocates: this object cannot be replaced by its fields");
        } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
            if (std::optional<int32_t> region = regionAt(address))
                add(instruction, Remark::Atomic, "atomic: items that update the same place in {0} take turns", *region);
        } else if (isa<StoreInst>(instruction) && isa<AllocaInst>(getUnderlyingObject(address, 0))) {
            if (privateArrays_.insert(getUnderlyingObject(address, 0)).second)
                add(instruction, Remark::PrivateMemory,
                    "private memory: a local array, or the stack of a recursion, does not fit in registers");
        } else if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 32 &&
                   !isa<Constant>(instruction.getOperand(1))) {
            add(instruction, Remark::SlowDivision, "slow division: no SIMD unit or GPU divides 64-bit integers");
        }
    }

    void reviewAccess(Instruction& access, LikelyStrides& strides) {
        Value* pointer = getLoadStorePointerOperand(&access);
        const std::optional<int32_t> region = regionAt(pointer);
        if (!region)
            return;
        const bool loads = isa<LoadInst>(access);
        const std::optional<LikelyStride> likely = strides.of(pointer);
        const std::string who = std::string(": neighbouring items ") + (loads ? "read" : "write") + " {0} ";
        if (!likely || likely->doubtful) {
            add(access, loads ? Remark::Gather : Remark::Scatter,
                (loads ? "gather" : "scatter") + who + (likely ? "a variable distance apart" : "at unrelated places"),
                *region);
        } else if (const int64_t stride = std::abs(likely->stride); stride > longestDenseStride) {
            add(access, Remark::Strided, "strided" + who + std::to_string(stride) + " bytes apart", *region);
        }
    }

    void reviewDivergent(const Loop& loop) {
        SmallVector<BasicBlock*> exiting;
        loop.getExitingBlocks(exiting);
        if (!exiting.empty())
            add(*exiting.back()->getTerminator(), Remark::DivergentLoop,
                "divergent loop: items that run side by side wait for the one with the most iterations");
    }

    const Signature& signature_;
    SiteKinds siteKinds_;
    SmallPtrSet<const Value*, 4> privateArrays_;
    std::set<Remark> remarks_;
};

} // namespace

std::set<Remark> remarkOn(Function& item, const Signature& signature, SiteKinds siteKinds) {
    return Reviewer(signature, siteKinds).review(item);
}

Remark remarkOnWidth(unsigned width, bool wasRequested, bool mayWait, const std::set<Remark>& remarks) {
    if (width > 1)
        return {{}, Remark::Vectorized, -1, formatv("vectorised: each thread runs {0} items side by side", width)};
    Remark result = {{}, Remark::RunsScalar, -1, "ran scalar because "};
    if (wasRequested) {
        result.message += "KernelOptions.VectorWidth is 1";
        return result;
    }
    static constexpr std::pair<Remark::Kind, const char*> costs[] = {{Remark::Atomic, "atomics"},
                                                                     {Remark::SlowDivision, "64-bit divisions"},
                                                                     {Remark::Gather, "gathers"},
                                                                     {Remark::Scatter, "scatters"},
                                                                     {Remark::Strided, "strides"},
                                                                     {Remark::DivergentLoop, "divergent loops"},
                                                                     {Remark::PrivateMemory, "private memory"}};
    SmallVector<StringRef> causes;
    for (auto [kind, name] : costs) {
        const auto found = std::ranges::find(remarks, kind, &Remark::kind);
        if (found == remarks.end())
            continue;
        if (causes.empty())
            result.source = found->source;
        causes.push_back(name);
    }
    if (mayWait)
        result.message += "a loop may wait for another item, which in lockstep would never end";
    else
        result.message += "SIMD lanes would cost more" + (causes.empty() ? "" : ", with its " + join(causes, " and "));
    return result;
}

} // namespace kiln
