#pragma once

#include "backends/cpu/row_runner.h"
#include "backends/cpu/thread_pool.h"

namespace kiln {

/// Decides, for the launches of one kernel, whether the caller runs them alone and how large their chunks are.
///
/// The cost of a kernel without loops is estimated from its code. That of any other depends on its arguments, so a
/// launch that earlier ones suggest is small still times its first part, and calls for help if that took long.
class Scheduler {
public:
    Scheduler(ThreadPool& pool, const CodeTraits& traits);

    void run(RowRunner& runner);

    /// Runs in pieces of about a millisecond, between which each thread looks at the watch.
    /// Returns false if the launch was cancelled before all items had run.
    bool run(RowRunner& runner, kiln_watch& watch);

private:
    // These return the nanoseconds that all threads together worked.
    double probe(RowRunner& runner);
    double share(RowRunner& runner, uint64_t begin, double nanosecondsPerItem);

    ThreadPool& pool_;
    const bool costVaries_;
    std::atomic<double> nanosecondsPerItem_;
};

} // namespace kiln
