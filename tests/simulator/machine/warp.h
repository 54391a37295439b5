#pragma once

#include "machine/async_copies.h"
#include "machine/program.h"

#include <memory>
#include <span>

namespace kiln::simulator {

class Block;
class Grid;

/// For each thread.
constexpr std::uint32_t localMemoryLimit = 512 << 10;

struct BarrierTally {
    unsigned threads = 0;
    unsigned votes = 0;
};

/// What a barrier instruction writes to its first operand; kept in `Instruction::detail`.
enum class BarrierResult : std::uint8_t { Count, All, Any };

/// 32 threads. Lanes that are at the same instruction of the same call form a path and run together. The deepest call
/// and then the lowest rank runs first, which makes paths meet again where control flow does. A path that keeps polling
/// memory steps aside, so that every lane makes progress, as on Volta and later.
class Warp {
public:
    explicit Warp(Block& block);

    void start(unsigned firstThread, unsigned threads);
    /// Runs until every lane has exited, waits, or has polled for a while. Says whether any lane could run.
    bool run();
    void passBarrier(unsigned barrier, BarrierTally tally);

    [[nodiscard]] LaneMask liveLanes() const { return live_; }
    [[nodiscard]] unsigned firstThread() const { return firstThread_; }
    [[nodiscard]] std::string describeWait() const;

    // The rest serves the instruction that is running.

    [[nodiscard]] const Register& read(Operand operand) const { return banks_[operand.isConstant][operand.index]; }
    [[nodiscard]] Register& write(Operand operand) { return registers_[operand.index]; }
    /// The lanes in which a predicate holds.
    [[nodiscard]] static LaneMask ballot(const Register& predicate);
    /// The part of a lane's local memory that belongs to the running call and its callers.
    [[nodiscard]] std::span<std::byte> stack(unsigned lane) {
        return {stacks_[lane].data(), registers_[stackPointerRegister.index][lane]};
    }
    /// Moves the end of that part, as alloca does.
    void resizeStack(unsigned lane, std::uint64_t size);

    void jump(LaneMask lanes, std::uint32_t target);
    void call(LaneMask lanes, const Function& callee, const Instruction& instruction);
    void returnFromCall(LaneMask lanes);
    void exit(LaneMask lanes);
    void waitAtBarrier(LaneMask lanes, unsigned barrier);
    /// Notes an access that a loop may be repeating until another thread acts.
    void poll();

    /// Offers a value to the other `members`. Once they have all come, the instruction's `inner` handler runs.
    void exchange(LaneMask lanes, const Register& members, const Register& values);
    /// For that handler: who takes part, and what they offered.
    [[nodiscard]] LaneMask participants() const { return participants_; }
    [[nodiscard]] const Register& offered() const { return offered_; }

    Block& block;
    Grid& grid;
    std::array<AsyncCopies, warpSize> copies;

private:
    struct Frame {
        const Function* function = nullptr;
        Frame* caller = nullptr;
        const Instruction* callInstruction = nullptr;
        unsigned depth = 0;
        LaneMask lanes = 0; ///< Those that have not yet left it.
        std::uint32_t base = 0;
        std::uint64_t top = 0; ///< No lane's stack pointer is higher.
        std::vector<Register> registers;
    };

    enum class State : std::uint8_t { Ready, SteppedAside, AtBarrier, AtExchange };

    struct Path {
        Frame* frame = nullptr;
        const Instruction* next = nullptr;
        LaneMask lanes = 0;
        State state = State::Ready;
        unsigned barrier = 0;
    };

    Frame& enter(const Function& function, LaneMask lanes, Frame* caller);
    void copySlots(LaneMask lanes, const Frame& from, std::span<const Slot> sources, const Frame& to,
                   std::span<const Slot> targets);
    void bind(Frame& frame);
    /// Takes some lanes out of the running path, to go on as `path`.
    void divert(const Path& path);
    void park(const Path& path);
    bool choosePath();
    void runPath();
    bool completeAnExchange();
    [[nodiscard]] std::string describe(const Path& path) const;

    Path path_;
    std::uint32_t rankLimit_ = 0; ///< The running path goes back to the scheduler on reaching this rank.
    Register* registers_ = nullptr;
    std::array<const Register*, 2> banks_{};
    std::vector<Path> parked_;
    std::vector<std::unique_ptr<Frame>> frames_;
    std::array<std::vector<std::byte>, warpSize> stacks_;
    LaneMask live_ = 0;
    unsigned firstThread_ = 0;
    unsigned polls_ = 0;

    LaneMask exchanging_ = 0;
    LaneMask participants_ = 0;
    std::array<LaneMask, warpSize> members_{};
    std::array<Handler, warpSize> operations_{};
    Register offered_{};
};

} // namespace kiln::simulator
