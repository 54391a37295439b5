#include "machine/warp.h"

#include "machine/grid.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace kiln::simulator {
namespace {

constexpr std::uint32_t frameAlignment = 256;
constexpr unsigned pollsPerTurn = 64;

void checkStackSize(std::uint64_t size) {
    if (size > localMemoryLimit)
        violation(CUDA_ERROR_LAUNCH_FAILED, "stack overflow");
}

} // namespace

Warp::Warp(Block& block) : block(block), grid(block.grid) {}

void Warp::start(unsigned firstThread, unsigned threads) {
    firstThread_ = firstThread;
    live_ = allLanes >> (warpSize - threads);
    polls_ = 0;
    std::ranges::for_each(copies, &AsyncCopies::drop);
    const Function& kernel = *grid.launch.kernel;
    park({&enter(kernel, live_, nullptr), kernel.code.data(), live_});
}

bool Warp::run() {
    bool progressed = false;
    try {
        for (; choosePath(); progressed = true)
            runPath();
    } catch (const Failure& failure) {
        violation(failure.code, failure.what(), " (", describe(path_), ")");
    }
    for (Path path : std::exchange(parked_, {})) {
        if (path.state == State::SteppedAside)
            path.state = State::Ready;
        park(path);
    }
    return progressed;
}

bool Warp::choosePath() {
    while (exchanging_ != 0 && completeAnExchange()) {
    }
    const auto urgency = [](const Path& path) {
        return std::tuple(path.state == State::Ready, path.frame->depth, ~path.next->rank);
    };
    const auto chosen = std::ranges::max_element(parked_, {}, urgency);
    if (chosen == parked_.end() || chosen->state != State::Ready)
        return false;
    path_ = *chosen;
    parked_.erase(chosen);

    rankLimit_ = std::numeric_limits<std::uint32_t>::max();
    for (const Path& other : parked_)
        if (other.state == State::Ready && other.frame == path_.frame)
            rankLimit_ = std::min(rankLimit_, other.next->rank);
    bind(*path_.frame);
    return true;
}

void Warp::runPath() {
    while (true) {
        const Instruction& instruction = *path_.next++;
        LaneMask lanes = path_.lanes;
        if (instruction.guard != Instruction::Guard::None) {
            const LaneMask holds = ballot(read(instruction.predicate));
            lanes &= instruction.guard == Instruction::Guard::IfTrue ? holds : ~holds;
        }
        if (lanes != 0)
            instruction.run(*this, instruction, lanes);
        if (path_.lanes == 0)
            return;
        if (path_.next->rank >= rankLimit_) {
            park(path_);
            return;
        }
    }
}

LaneMask Warp::ballot(const Register& predicate) {
    std::uint64_t lanes = 0;
    for (unsigned lane = 0; lane < warpSize; ++lane)
        lanes |= (predicate[lane] & 1) << lane;
    return static_cast<LaneMask>(lanes);
}

void Warp::bind(Frame& frame) {
    registers_ = frame.registers.data();
    banks_ = {registers_, frame.function->constants.data()};
}

void Warp::divert(const Path& path) {
    path_.lanes &= ~path.lanes;
    rankLimit_ = 0;
    park(path);
}

void Warp::park(const Path& path) {
    const auto same = std::ranges::find_if(parked_, [&](const Path& other) {
        return other.next == path.next && other.frame == path.frame && other.state == path.state &&
               other.barrier == path.barrier;
    });
    if (same != parked_.end())
        same->lanes |= path.lanes;
    else
        parked_.push_back(path);
}

void Warp::jump(LaneMask lanes, std::uint32_t target) {
    const Instruction* next = &path_.frame->function->code[target];
    if (lanes == path_.lanes)
        path_.next = next;
    else
        divert({path_.frame, next, lanes});
}

void Warp::poll() {
    if (++polls_ % pollsPerTurn == 0)
        divert({path_.frame, path_.next, path_.lanes, State::SteppedAside});
}

Warp::Frame& Warp::enter(const Function& function, LaneMask lanes, Frame* caller) {
    const auto unused = std::ranges::find_if(frames_, [](const auto& frame) { return frame->lanes == 0; });
    Frame& frame = unused != frames_.end() ? **unused : *frames_.emplace_back(std::make_unique<Frame>());
    frame.function = &function;
    frame.caller = caller;
    frame.depth = caller != nullptr ? caller->depth + 1 : 0;
    frame.lanes = lanes;
    frame.base = caller != nullptr ? static_cast<std::uint32_t>(alignUp(caller->top + 1, frameAlignment)) : 0;
    frame.top = frame.base + function.frameBytes;
    checkStackSize(frame.top);

    if (frame.registers.size() < function.registerCount) {
        Register fresh;
        fresh.fill(poisonedRegister);
        frame.registers.resize(function.registerCount, fresh);
    }
    frame.registers[frameBaseRegister.index].fill(frame.base);
    frame.registers[stackPointerRegister.index].fill(frame.top);
    if (frame.top != 0)
        forEachLane(lanes, [&](unsigned lane) {
            stacks_[lane].resize(frame.base);
            stacks_[lane].resize(frame.top, poison);
        });
    return frame;
}

void Warp::resizeStack(unsigned lane, std::uint64_t size) {
    checkStackSize(size);
    std::uint64_t& pointer = write(stackPointerRegister)[lane];
    stacks_[lane].resize(pointer);
    stacks_[lane].resize(size, poison);
    pointer = size;
    path_.frame->top = std::max(path_.frame->top, size);
}

void Warp::copySlots(LaneMask lanes, const Frame& from, std::span<const Slot> sources, const Frame& to,
                     std::span<const Slot> targets) {
    if (!std::ranges::equal(sources, targets, {}, &Slot::size, &Slot::size))
        violation(CUDA_ERROR_LAUNCH_FAILED, "a call does not match the signature of its target");
    forEachLane(lanes, [&](unsigned lane) {
        std::byte* stack = stacks_[lane].data();
        for (std::size_t i = 0; i < sources.size(); ++i)
            std::memcpy(stack + to.base + targets[i].offset, stack + from.base + sources[i].offset, sources[i].size);
    });
}

void Warp::call(LaneMask lanes, const Function& callee, const Instruction& instruction) {
    Frame& caller = *path_.frame;
    Frame& frame = enter(callee, lanes, &caller);
    frame.callInstruction = &instruction;
    copySlots(lanes, caller, caller.function->calls[instruction.detail].arguments, frame, callee.parameters);
    divert({&frame, callee.code.data(), lanes});
}

void Warp::returnFromCall(LaneMask lanes) {
    Frame& frame = *path_.frame;
    if (frame.caller == nullptr) {
        exit(lanes);
        return;
    }
    const CallSite& site = frame.caller->function->calls[frame.callInstruction->detail];
    copySlots(lanes, frame, frame.function->results, *frame.caller, site.results);
    frame.lanes &= ~lanes;
    divert({frame.caller, frame.callInstruction + 1, lanes});
}

void Warp::exit(LaneMask lanes) {
    for (Frame* frame = path_.frame; frame != nullptr; frame = frame->caller)
        frame->lanes &= ~lanes;
    path_.lanes &= ~lanes;
    live_ &= ~lanes;
    rankLimit_ = 0;
    block.retire(static_cast<unsigned>(std::popcount(lanes)));
}

void Warp::waitAtBarrier(LaneMask lanes, unsigned barrier) {
    divert({path_.frame, path_.next, lanes, State::AtBarrier, barrier});
}

void Warp::passBarrier(unsigned barrier, BarrierTally tally) {
    for (Path path : std::exchange(parked_, {})) {
        if (path.state == State::AtBarrier && path.barrier == barrier) {
            const Instruction& instruction = *(path.next - 1);
            std::uint64_t result = tally.votes;
            if (const auto kind = static_cast<BarrierResult>(instruction.detail); kind != BarrierResult::Count)
                result = tally.votes >= (kind == BarrierResult::All ? tally.threads : 1) ? 1 : 0;
            Register& target = path.frame->registers[instruction.operands[0].index];
            forEachLane(path.lanes, [&](unsigned lane) { target[lane] = result; });
            path = {path.frame, path.next, path.lanes};
        }
        park(path);
    }
    rankLimit_ = 0;
}

void Warp::exchange(LaneMask lanes, const Register& members, const Register& values) {
    forEachLane(lanes, [&](unsigned lane) {
        members_[lane] = static_cast<LaneMask>(members[lane]);
        operations_[lane] = (path_.next - 1)->inner;
        offered_[lane] = values[lane];
        if ((members_[lane] & laneBit(lane)) == 0)
            violation(CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane ", lane, " is not in its mask ", Hex{members_[lane]});
    });
    exchanging_ |= lanes;
    divert({path_.frame, path_.next, lanes, State::AtExchange});
}

bool Warp::completeAnExchange() {
    for (LaneMask unexamined = exchanging_; unexamined != 0; unexamined &= ~participants_) {
        const auto leader = static_cast<unsigned>(std::countr_zero(unexamined));
        participants_ = 0;
        forEachLane(unexamined, [&](unsigned lane) {
            if (members_[lane] == members_[leader] && operations_[lane] == operations_[leader])
                participants_ |= laneBit(lane);
        });
        if (participants_ != (members_[leader] & live_))
            continue;

        exchanging_ &= ~participants_;
        for (Path path : std::exchange(parked_, {})) {
            if (const LaneMask lanes = path.lanes & participants_; lanes != 0) {
                bind(*path.frame);
                operations_[leader](*this, *(path.next - 1), lanes);
                park({path.frame, path.next, lanes});
                path.lanes &= ~lanes;
            }
            if (path.lanes != 0)
                park(path);
        }
        return true;
    }
    return false;
}

std::string Warp::describe(const Path& path) const {
    const Extent at = block.index;
    return concatenate(path.frame->function->name, ", PTX line ", (path.next - 1)->line, ", block ", at.x, ",", at.y,
                       ",", at.z, ", warp ", firstThread_ / warpSize, ", lanes ", Hex{path.lanes});
}

std::string Warp::describeWait() const {
    return concatenate("threads wait for others that never come (", describe(parked_.front()), ")");
}

} // namespace kiln::simulator
