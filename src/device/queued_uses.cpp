#include "device/queued_uses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace kiln {

void QueuedUses::add(Timeline& queue, uint64_t ticket, Access access) {
    std::lock_guard lock(mutex_);
    auto use = llvm::find_if(uses_, [&](const Use& use) { return use.queue.get() == &queue; });
    if (use == uses_.end()) {
        forgetFinished();
        use = uses_.insert(uses_.end(), Use{queue.shared_from_this()});
        any_ = true;
    }
    use->lastUse = ticket;
    if (access == Access::Write)
        use->lastWrite = ticket;
}

void QueuedUses::waitBefore(Access access) {
    if (!any_)
        return;
    std::unique_lock lock(mutex_);
    // Waiting with the lock held would stall every thread that queues work on this buffer.
    llvm::SmallVector<Use, 4> uses(uses_.begin(), uses_.end());
    lock.unlock();
    for (const Use& use : uses)
        use.queue->waitFor(access == Access::Write ? use.lastUse : use.lastWrite);
    lock.lock();
    forgetFinished();
}

void QueuedUses::forgetFinished() {
    std::erase_if(uses_, [](const Use& use) { return use.queue->hasFinished(use.lastUse); });
    any_ = !uses_.empty();
}

} // namespace kiln
