#pragma once

#include "offload/fence.h"

#include <llvm/ADT/DenseMap.h>

#include <deque>
#include <mutex>

namespace kiln::offload {

class Channel;
class Gpu;

/// Keeps the programs and buffers of a stream's work alive until that work is done.
///
/// An event per launch would cost as much as the launch, so objects gather in a set, and only a full set gets one.
class InFlight {
public:
    InFlight(Gpu& gpu, Channel& channel) : gpu_(gpu), channel_(channel) {}

    /// Keeps an object until the work queued so far is done.
    void keep(std::shared_ptr<void> object);

    /// Waits for the work that keeps anything, and lets go. Any thread may call this.
    void drain();

    /// Lets go of everything; the caller has waited for the stream.
    void clear();

private:
    using Objects = llvm::DenseMap<void*, std::shared_ptr<void>>;
    struct Batch {
        std::shared_ptr<Fence> done;
        Objects objects;
    };

    void closeBatch();

    Gpu& gpu_;
    Channel& channel_;
    /// Objects are dropped outside this lock, because their destructors may come back here.
    std::mutex mutex_;
    Objects open_;
    std::deque<Batch> closed_;
};

} // namespace kiln::offload
