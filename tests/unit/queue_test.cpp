#include "backends/cpu/cpu_memory.h"
#include "backends/cpu/cpu_stream.h"
#include "backends/cpu/racing_program.h"
#include "backends/cpu/specializing_program.h"
#include "backends/cpu/thread_pool.h"
#include "offload/watching_stream.h"
#include "runtime/queue.h"

#include <gtest/gtest.h>

#include <thread>

namespace kiln {
namespace {

constexpr int itemCount = 64;
constexpr int rounds = 300;

/// Adds its first region to its second, or fails if the first starts with a negative number. No access is atomic, so
/// ThreadSanitizer sees any order that is missing.
class Adder final : public Program {
public:
    static inline const Signature signature = {
        .slotCount = 2, .regions = {{0, RegionUse::Reads, 4}, {1, RegionUse::Reads | RegionUse::Writes, 4}}};

    bool run(const Launch& launch, Fault& fault) override {
        const auto* terms = static_cast<const int*>(launch.regions[0].address);
        auto* sums = static_cast<int*>(launch.regions[1].address);
        if (terms[0] < 0) {
            fault = {};
            fault.site = -terms[0];
            return false;
        }
        pool_.run({.end = itemCount}, [&](uint64_t begin, uint64_t end) {
            for (uint64_t i = begin; i < end; i++)
                sums[i] += terms[i];
            return true;
        });
        return true;
    }

private:
    ThreadPool pool_{3};
};

struct Addition {
    Addition(const kiln_region& terms, Buffer& sums) : regions{terms, wholeOf(sums)} {}

    Launch launch() const { return {{itemCount, 1, 1}, arguments.data(), regions.data(), nullptr, nullptr}; }

    std::array<uint64_t, 2> arguments = {7, 0};
    std::array<kiln_region, 2> regions;
};

void onThreads(int count, llvm::function_ref<void(int)> work) {
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int number = 0; number < count; number++)
        threads.emplace_back(work, number);
}

class QueueTest : public testing::Test {
protected:
    using Terms = std::array<int, itemCount>;

    static std::shared_ptr<Buffer> allocate() { return cpuMemory().allocate(sizeof(Terms)); }

    static int lastOf(Buffer& buffer) {
        waitForQueuedWork(wholeOf(buffer), Access::Read);
        return static_cast<int*>(buffer.address())[itemCount - 1];
    }

    void add(Queue& queue, const kiln_region& terms, Buffer& sums) {
        contexts++;
        queue.launch(program, Adder::signature, Addition(terms, sums).launch(),
                     {&contexts, [](void* count) { --*static_cast<std::atomic<int>*>(count); }});
    }

    void add(Queue& queue, int term, Buffer& sums) {
        Terms terms;
        terms.fill(term);
        add(queue, {terms.data(), sizeof terms, nullptr}, sums);
    }

    void TearDown() override { EXPECT_EQ(contexts, 0); }

    std::shared_ptr<Program> program = std::make_shared<Adder>();
    std::atomic<int> contexts = 0;
};

TEST_F(QueueTest, ThreadsShareAQueueAndWaitForTheirOwnBuffers) {
    const std::shared_ptr<Queue> queue = Queue::open(cpuMemory());
    onThreads(8, [&](int thread) {
        const std::shared_ptr<Buffer> sums = allocate();
        for (int round = 1; round <= rounds; round++) {
            add(*queue, thread, *sums);
            if (round % 50 == thread)
                EXPECT_EQ(lastOf(*sums), round * thread);
            else if (round % 70 == thread)
                EXPECT_FALSE(queue->synchronize(queue->record()));
        }
    });
    queue->close();
}

TEST_F(QueueTest, EventsOrderTwoQueuesThatShareABuffer) {
    const std::array queues = {Queue::open(cpuMemory()), Queue::open(cpuMemory())};
    const std::shared_ptr<Buffer> sums = allocate(), copy = allocate();
    for (int round = 0; round < rounds; round++) {
        Queue& queue = *queues[round % 2];
        queue.wait(queues[1 - round % 2]->record().event);
        add(queue, 1, *sums);
        queue.copy(wholeOf(*copy), wholeOf(*sums));
    }
    EXPECT_EQ(lastOf(*copy), rounds);
    for (const std::shared_ptr<Queue>& queue : queues)
        queue->close();
}

TEST_F(QueueTest, EachFaultGoesToExactlyOneOfTheThreadsThatWait) {
    const std::shared_ptr<Queue> queue = Queue::open(cpuMemory());
    for (int round = 1; round <= 30; round++) {
        add(*queue, -round, *allocate());
        std::atomic<uint64_t> sites = 0;
        onThreads(4, [&](int) {
            add(*queue, 1, *allocate());
            if (const std::optional<Queue::Failure> failure = queue->synchronize(queue->record()))
                sites += failure->fault.site;
        });
        EXPECT_EQ(sites, round);
    }
    queue->close();
}

TEST_F(QueueTest, AQueueMayCloseWhileOthersWaitForIt) {
    for (int round = 0; round < 50; round++) {
        const std::shared_ptr<Queue> queue = Queue::open(cpuMemory());
        const std::shared_ptr<Buffer> sums = allocate();
        for (int launch = 0; launch < 10; launch++)
            add(*queue, 1, *sums);
        onThreads(3, [&](int thread) {
            if (thread == 0)
                EXPECT_EQ(lastOf(*sums), 10);
            else if (thread == 1)
                Queue::drainAll(cpuMemory());
            else
                queue->close();
        });
    }
}

TEST_F(QueueTest, WorkMayArriveJustAsTheThreadOfAnIdleStreamEnds) {
    onThreads(8, [&](int thread) {
        const std::shared_ptr<Queue> queue = Queue::open(cpuMemory());
        const std::shared_ptr<Buffer> sums = allocate();
        for (int round = 0; round < 6; round++) {
            add(*queue, 1, *sums);
            std::this_thread::sleep_for(std::chrono::microseconds(19'800 + 100 * thread));
        }
        EXPECT_EQ(lastOf(*sums), 6);
        queue->close();
    });
}

TEST_F(QueueTest, WatchedLaunchesKeepTheirPlaceAmongOthers) {
    const std::unique_ptr<Stream> stream = offload::watching(createCpuStream());
    const std::shared_ptr<Buffer> ones = allocate(), sums = allocate();
    std::fill_n(static_cast<int*>(ones->address()), itemCount, 1);
    const Addition addition(wholeOf(*ones), *sums);
    kiln_watch watch = {};
    for (int round = 1; round <= rounds; round++) {
        Launch launch = addition.launch();
        launch.watch = round % 7 == 0 ? &watch : nullptr;
        stream->launch(program, Adder::signature, launch, round);
        if (round % 20 == 0)
            stream->record()->synchronize();
    }
    EXPECT_FALSE(stream->synchronize());
    EXPECT_EQ(lastOf(*sums), rounds);
}

TEST_F(QueueTest, ThreadsLaunchAProgramWhileItIsReplacedOrFindsNoMemoryForThat) {
    for (const bool hasMemory : {true, false}) {
        auto make = [hasMemory] { return hasMemory ? std::make_shared<Adder>() : throw std::bad_alloc(); };
        auto specialize = [make](const auto&) { return make(); };
        const std::chrono::nanoseconds atOnce(0);
        constexpr Compiling compiling = Compiling::InBackground;
        SpecializingProgram changing(std::make_shared<RacingProgram>(program, make, atOnce, compiling), {{.bits = 32}},
                                     specialize, std::chrono::microseconds(500), compiling);
        onThreads(4, [&](int thread) {
            const std::shared_ptr<Buffer> ones = allocate(), sums = allocate();
            std::fill_n(static_cast<int*>(ones->address()), itemCount, 1);
            Addition addition(wholeOf(*ones), *sums);
            addition.arguments[0] = 2 + thread;
            Fault fault;
            for (int round = 0; round < rounds; round++)
                EXPECT_TRUE(changing.run(addition.launch(), fault));
            EXPECT_EQ(lastOf(*sums), rounds);
        });
    }
}

} // namespace
} // namespace kiln
