#pragma once

namespace kiln::offload {

class Channel;
class Gpu;

/// Keeps threads out of the drivers while the process exits.
///
/// A driver shuts down in an exit handler or in static destructors, and a call or a compile that is under way then
/// fails or crashes. So an exit first waits a few seconds at most for the holders of a pass and for queued work. Any
/// other thread that takes or returns its pass from then on sleeps until the process is gone.
class ExitPass {
public:
    /// A helper works for a thread that holds a pass, and so needs none.
    enum class Role { Caller, Helper };

    explicit ExitPass(Role role);
    ExitPass(const ExitPass&) = delete;
    ExitPass& operator=(const ExitPass&) = delete;
    ~ExitPass();

    /// Has an exit wait for the channel's work.
    static void await(Gpu& gpu, Channel& channel);

private:
    bool isCounted_;
};

} // namespace kiln::offload
