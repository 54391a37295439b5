#include "backends/cpu/thread_pool.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLExtras.h>

#include <latch>
#include <set>

namespace kiln {
namespace {

void expectEachUnitRunsOnce(ThreadPool& pool, const ThreadPool::Work& work) {
    std::vector<std::atomic<int>> runs(work.end);
    pool.run(work, [&](uint64_t begin, uint64_t end) {
        EXPECT_LE(end - begin, work.maxChunk);
        for (uint64_t unit = begin; unit < end; unit++)
            runs[unit]++;
        return true;
    });
    for (uint64_t unit = 0; unit < work.end; unit++)
        ASSERT_EQ(runs[unit], unit >= work.begin ? 1 : 0) << "unit " << unit;
}

/// Returns only if all the pool's threads are in the body at once.
size_t threadsThatMeet(ThreadPool& pool) {
    std::latch everyone(pool.size());
    std::vector<std::thread::id> threads(pool.size());
    pool.run({.end = pool.size()}, [&](uint64_t unit, uint64_t) {
        threads[unit] = std::this_thread::get_id();
        everyone.arrive_and_wait();
        return true;
    });
    EXPECT_TRUE(llvm::is_contained(threads, std::this_thread::get_id()));
    return std::set(threads.begin(), threads.end()).size();
}

TEST(ThreadPool, RunsEachUnitOnce) {
    for (const unsigned size : {1, 2, 7}) {
        ThreadPool pool(size);
        for (const uint64_t end : {0, 1, 5, 10007})
            expectEachUnitRunsOnce(pool, {.end = end});
        expectEachUnitRunsOnce(pool, {.begin = 13, .end = 5000, .minChunk = 7, .maxChunk = 40});
    }
}

TEST(ThreadPool, AllThreadsTakePartWhetherNewSpinningOrAsleep) {
    ThreadPool pool(9);
    for (const int pause : {0, 0, 20, 0, 20}) {
        std::this_thread::sleep_for(std::chrono::milliseconds(pause));
        EXPECT_EQ(threadsThatMeet(pool), 9U);
    }
}

TEST(ThreadPool, ServesMoreCallersThanItHasSlots) {
    ThreadPool pool(4);
    std::vector<std::jthread> callers(12);
    for (std::jthread& caller : callers)
        caller = std::jthread([&] {
            for (uint64_t round = 0; round < 100; round++)
                expectEachUnitRunsOnce(pool, {.end = round * 3});
        });
}

TEST(ThreadPool, StopsHandingOutChunksAfterOneFails) {
    ThreadPool pool(4);
    std::atomic<int> chunks = 0;
    pool.run({.end = UINT64_MAX, .maxChunk = 1}, [&](uint64_t, uint64_t) { return ++chunks < 100; });
    EXPECT_LT(chunks, 100 + 4);
}

TEST(ThreadPool, ThrowsToTheCallerAndStaysUsable) {
    ThreadPool pool(3);
    EXPECT_THROW(pool.run({.end = 1000}, [](uint64_t, uint64_t) -> bool { throw std::length_error("body"); }),
                 std::length_error);
    EXPECT_EQ(threadsThatMeet(pool), 3U);
}

} // namespace
} // namespace kiln
