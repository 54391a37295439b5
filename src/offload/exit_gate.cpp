#include "offload/exit_gate.h"

#include "offload/gpu.h"
#include "support/error.h"

#include <bit>
#include <thread>

namespace kiln::offload {
namespace {

using Clock = std::chrono::steady_clock;

/// A kernel may never end.
constexpr std::chrono::seconds longestWait(5);

struct Gate {
    std::atomic<bool> isClosed = false;
    std::atomic<unsigned> holders = 0;
    std::atomic<uint64_t> passes = 0;
    std::mutex mutex;
    std::vector<std::pair<Gpu*, Channel*>> channels;
};

Gate& gate() {
    static Gate& only = *new Gate;
    return only;
}

/// The passes that this thread holds. The one that exits keeps one, so that later handlers can still use a device.
thread_local unsigned depth = 0;

void leave() {
    gate().holders--;
    while (gate().isClosed)
        std::this_thread::sleep_for(std::chrono::hours(1));
}

void closeGate() {
    const unsigned own = depth++ > 0 ? 1 : 0;
    if (gate().isClosed.exchange(true))
        return;
    const Clock::time_point deadline = Clock::now() + longestWait;
    auto waitUntil = [&](auto isDone) {
        while (!isDone() && Clock::now() < deadline)
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    waitUntil([&] { return gate().holders <= own; });
    std::lock_guard lock(gate().mutex);
    for (auto [gpu, channel] : gate().channels) {
        // A holder that is still there may have the channel locked.
        if (Clock::now() >= deadline)
            return;
        try {
            Gpu::Scope scope(*gpu);
            const std::shared_ptr<Fence> end = gpu->makeFence(Fence::Timing::Off);
            channel->record(*end);
            waitUntil([&] { return end->hasPassed(); });
        } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): a lost device has no work left.
        }
    }
}

} // namespace

ExitPass::ExitPass(Role role) : isCounted_(depth++ == 0 && role == Role::Caller) {
    if (!isCounted_)
        return;
    gate().holders++;
    if (gate().isClosed)
        leave();
}

ExitPass::~ExitPass() {
    depth--;
    if (!isCounted_)
        return;
    // The latest handler runs first, and drivers add theirs as each of their parts is first used.
    if (std::has_single_bit(++gate().passes))
        std::atexit(closeGate);
    leave();
}

void ExitPass::await(Gpu& gpu, Channel& channel) {
    std::lock_guard lock(gate().mutex);
    gate().channels.emplace_back(&gpu, &channel);
}

} // namespace kiln::offload
