#include "backends/vulkan/loader.h"
#include "backends/vulkan/vulkan_devices.h"
#include "pretence.h"

namespace kiln::vulkan {
namespace {

using testing::HasSubstr;

template <typename Change>
auto pretendProperties(Change change) {
    return Pretence(vk().GetPhysicalDeviceProperties, [change](auto real, auto device, auto* properties) {
        real(device, properties);
        change(*properties);
    });
}

auto pretendType(VkPhysicalDeviceType type) {
    return pretendProperties([type](auto& properties) { properties.deviceType = type; });
}

/// Lets `change` edit the structure of one type in the chain that `entry` fills.
template <typename Part, typename Entry, typename Change>
auto pretendPart(const Entry& entry, VkStructureType type, Change change) {
    return Pretence(entry, [=](auto real, auto device, auto* head) {
        real(device, head);
        for (auto* part = reinterpret_cast<VkBaseOutStructure*>(head); part; part = part->pNext)
            if (part->sType == type)
                change(*reinterpret_cast<Part*>(part));
    });
}

template <typename Change>
auto pretendFeatures(Change change) {
    return pretendPart<VkPhysicalDeviceVulkan12Features>(vk().GetPhysicalDeviceFeatures2,
                                                         VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, change);
}

auto pretendHeap(uint64_t bytes) {
    return Pretence(vk().GetPhysicalDeviceMemoryProperties, [bytes](auto real, auto device, auto* memory) {
        real(device, memory);
        memory->memoryHeaps[0].size = bytes;
    });
}

template <typename Entry>
auto countCalls(const Entry& entry, int& calls) {
    return Pretence(entry, [&calls](auto real, auto... arguments) {
        calls++;
        return real(arguments...);
    });
}

TEST(Vulkan, OldLavapipeIsRefusedByName) {
    auto old = pretendPart<VkPhysicalDeviceVulkan12Properties>(
        vk().GetPhysicalDeviceProperties2, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES,
        [](auto& driver) { std::ranges::copy("Mesa 22.3.6 (LLVM 15.0.6)", driver.driverInfo); });
    EXPECT_THAT([] { freshDevice(vulkanDevices); }, failsSaying("Mesa 22.3.6"));
}

TEST(Vulkan, WhatADeviceLacksIsNamed) {
    {
        auto old = pretendProperties([](auto& properties) { properties.apiVersion = VK_API_VERSION_1_1; });
        EXPECT_THAT([] { freshDevice(vulkanDevices); }, failsSaying("has Vulkan 1.1"));
    }
    {
        auto plain = pretendFeatures([](auto& features) { features.bufferDeviceAddress = false; });
        EXPECT_THAT([] { freshDevice(vulkanDevices); }, failsSaying("lacks bufferDeviceAddress"));
    }
    auto narrow = pretendFeatures([](auto& features) { features.shaderBufferInt64Atomics = false; });
    EXPECT_TRUE(freshDevice(vulkanDevices).info().lacks_wide_atomics);
}

TEST(Vulkan, ACardKeepsArraysInItsOwnMemory) {
    auto card = pretendType(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    Device& device = freshDevice(vulkanDevices);
    EXPECT_FALSE(device.info().shares_host_memory);
    int copies = 0;
    auto counting = countCalls(vk().CmdCopyBuffer, copies);
    increment(*incrementOn(device), 1'000'003);
    EXPECT_GE(copies, 8);
}

TEST(Vulkan, AnIntegratedGpuNeedsNoCopies) {
    auto integrated = pretendType(VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
    Device& device = freshDevice(vulkanDevices);
    EXPECT_TRUE(device.info().shares_host_memory);
    int copies = 0;
    auto counting = countCalls(vk().CmdCopyBuffer, copies);
    const std::shared_ptr<Program> program = incrementOn(device);
    increment(*program, 100);
    increment(*program, 1'000'003);
    EXPECT_EQ(copies, 0);
}

TEST(Vulkan, LaunchesBeyondTheGroupCountAreSplit) {
    auto few = pretendProperties([](auto& properties) { properties.limits.maxComputeWorkGroupCount[0] = 3; });
    uint32_t most = 0;
    Pretence watching(vk().CmdDispatch, [&](auto real, auto commands, uint32_t x, uint32_t y, uint32_t z) {
        most = std::max(most, x);
        real(commands, x, y, z);
    });
    increment(*incrementOn(freshDevice(vulkanDevices)), 10'007);
    EXPECT_EQ(most, 3U);
}

/// The submissions of a launch that follows another, on a GPU whose clock advances that far for each dispatch.
int submissionsAt(uint64_t nanosecondsPerDispatch) {
    uint64_t now = 0;
    std::map<VkQueryPool, uint64_t> times;
    Pretence dispatching(vk().CmdDispatch, [&](auto real, auto... arguments) {
        now += nanosecondsPerDispatch;
        real(arguments...);
    });
    Pretence stamping(vk().CmdWriteTimestamp, [&](auto real, auto commands, auto stage, VkQueryPool pool, auto query) {
        times[pool] = now;
        real(commands, stage, pool, query);
    });
    Pretence reading(vk().GetQueryPoolResults,
                     [&](auto, auto, VkQueryPool pool, auto, auto, auto, void* time, auto...) {
                         *static_cast<uint64_t*>(time) = times[pool];
                         return VK_SUCCESS;
                     });
    const std::shared_ptr<Program> program = incrementOn(freshDevice(vulkanDevices));
    const int count = 4'000'000;
    increment(*program, count);
    int submissions = 0;
    auto counting = countCalls(vk().QueueSubmit, submissions);
    increment(*program, count);
    return submissions;
}

TEST(Vulkan, OnlySlowKernelsAreSliced) {
    EXPECT_LE(submissionsAt(1000), 3);
    EXPECT_GE(submissionsAt(1'000'000'000), 10);
}

TEST(Vulkan, FullMemoryIsAnErrorAndPasses) {
    auto small = pretendHeap(64 << 20);
    Device& device = freshDevice(vulkanDevices);
    std::shared_ptr<Buffer> first = device.memory().allocate(40 << 20);
    EXPECT_THAT([&] { device.memory().allocate(40 << 20); }, failsSaying("vulkan:0 is out of memory"));
    first.reset();
    {
        Pretence full(vk().AllocateMemory, [](auto...) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; });
        EXPECT_THAT([&] { device.memory().allocate(20 << 20); }, failsSaying("vulkan:0 is out of memory"));
    }
    EXPECT_TRUE(device.memory().allocate(40 << 20));
    increment(*incrementOn(device), 100);
}

TEST(Vulkan, SmallArraysShareAllocations) {
    Device& device = freshDevice(vulkanDevices);
    int allocations = 0;
    auto counting = countCalls(vk().AllocateMemory, allocations);
    std::map<void*, std::shared_ptr<Buffer>> buffers;
    for (int i = 0; i < 5000; i++) {
        std::shared_ptr<Buffer> buffer = device.memory().allocate(1000);
        buffers[buffer->address()] = buffer;
    }
    EXPECT_EQ(buffers.size(), 5000U);
    EXPECT_LT(allocations, 10);
}

TEST(Vulkan, ALostDeviceIsAnErrorEverywhere) {
    Device& device = freshDevice(vulkanDevices);
    const std::shared_ptr<Program> program = incrementOn(device);
    increment(*program, 100);
    const std::unique_ptr<Stream> stream = device.memory().createStream();
    const std::shared_ptr<Event> event = stream->record();
    stream->synchronize();

    Pretence submitting(vk().QueueSubmit, [](auto...) { return VK_ERROR_DEVICE_LOST; });
    Pretence waiting(vk().WaitSemaphores, [](auto...) { return VK_ERROR_DEVICE_LOST; });
    EXPECT_THAT([&] { increment(*program, 100); }, failsSaying("the device was lost"));
    EXPECT_THAT([&] { device.memory().allocate(100); }, failsSaying("the device was lost"));
    EXPECT_THAT([&] { stream->synchronize(); }, failsSaying("the device was lost"));
    EXPECT_THAT([&] { event->synchronize(); }, failsSaying("the device was lost"));
}

TEST(Vulkan, ARefusedSubmissionHidesNoLaterFault) {
    const std::shared_ptr<Program> program = incrementOn(freshDevice(vulkanDevices));
    std::array<int, 10> items = {};
    auto overrun = [&] { return cuda::Arguments(10).array(items).number(9).array(items).number(10).run(*program); };
    ASSERT_TRUE(overrun());
    for (int refused = 0; refused < 3; refused++) {
        {
            Pretence full(vk().QueueSubmit, [refused, calls = 0](auto real, auto... arguments) mutable {
                return calls++ == refused ? VK_ERROR_OUT_OF_HOST_MEMORY : real(arguments...);
            });
            EXPECT_THAT([&] { return overrun() && overrun() && overrun(); }, failsSaying("out of memory"));
        }
        increment(*program, 10);
        EXPECT_TRUE(overrun());
    }
}

TEST(Vulkan, ALaunchThatFailsHalfWayEndsBeforeItsArraysAreFreed) {
    auto few = pretendProperties([](auto& properties) { properties.limits.maxComputeWorkGroupCount[0] = 1; });
    Device& device = freshDevice(vulkanDevices);
    cuda::TestKernel kernel = cuda::incrementKernel();
    const std::shared_ptr<Program> program = kernel.load(device);
    const std::shared_ptr<Buffer> buffer = device.memory().allocate(4000);
    cuda::Arguments arguments(1000);
    arguments.region(wholeOf(*buffer)).number(1000).region(wholeOf(*buffer)).number(1000);
    const std::unique_ptr<Stream> stream = device.memory().createStream();

    Pretence full(vk().QueueSubmit, [calls = 0](auto real, auto... arguments) mutable {
        return ++calls == 2 ? VK_ERROR_OUT_OF_HOST_MEMORY : real(arguments...);
    });
    int waits = 0;
    auto counting = countCalls(vk().WaitSemaphores, waits);
    EXPECT_THAT([&] { stream->launch(program, kernel.signature(), arguments.launch(), 0); },
                failsSaying("out of memory"));
    EXPECT_EQ(waits, 1);
}

TEST(Vulkan, SharedMemoryIsTakenOverAndHandedBackByEachSubmissionThatUsesIt) {
    Device& device = freshDevice(vulkanDevices);
    const std::shared_ptr<Program> program = incrementOn(device);
    ExternalMemory& external = *device.memory().external();
    const std::shared_ptr<Buffer> used = external.allocateExportable(40, KILN_OPAQUE_FD);
    const std::shared_ptr<Buffer> unused = external.allocateExportable(40, KILN_OPAQUE_FD);
    std::string changes;
    Pretence watching(vk().CmdPipelineBarrier, [&](auto real, auto... arguments) {
        if (const VkBufferMemoryBarrier* barrier = std::get<7>(std::tuple(arguments...)))
            changes += barrier->srcQueueFamilyIndex == VK_QUEUE_FAMILY_EXTERNAL   ? "take "
                       : barrier->dstQueueFamilyIndex == VK_QUEUE_FAMILY_EXTERNAL ? "give "
                                                                                  : "other ";
        real(arguments...);
    });
    increment(*program, 10);
    EXPECT_EQ(changes, "");
    cuda::Arguments(10).region(wholeOf(*used)).number(10).region(wholeOf(*used)).number(10).run(*program);
    std::array<int, 10> items = {};
    device.memory().copy({items.data(), sizeof items, nullptr}, wholeOf(*used));
    EXPECT_EQ(changes, "take give take give ");
    EXPECT_THAT(items, testing::Each(1));
}

TEST(Vulkan, MemoryIsDedicatedWhereTheDriverDemandsIt) {
    Pretence demanding(vk().GetPhysicalDeviceExternalBufferProperties, [](auto real, auto device, auto* question,
                                                                          VkExternalBufferProperties* answer) {
        real(device, question, answer);
        answer->externalMemoryProperties.externalMemoryFeatures |= VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
    });
    int dedications = 0;
    Pretence watching(vk().AllocateMemory, [&](auto real, auto device, auto* request, auto... rest) {
        for (auto* part = reinterpret_cast<const VkBaseInStructure*>(request); part; part = part->pNext)
            dedications += part->sType == VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO;
        return real(device, request, rest...);
    });
    ExternalMemory& external = *freshDevice(vulkanDevices).memory().external();
    const std::shared_ptr<Buffer> buffer = external.allocateExportable(1000, KILN_OPAQUE_FD);
    const kiln_external_memory exported = buffer->exportMemory().value_or(kiln_external_memory{});
    EXPECT_TRUE(exported.is_dedicated);
    external.import(exported, 1000);
    close(exported.descriptor);
    EXPECT_EQ(dedications, 2);
}

// The only test that asks for the process's own devices, which are described once.
TEST(Vulkan, TheListLeavesOutABrokenDriver) {
    {
        Pretence broken(vk().EnumerateDeviceExtensionProperties,
                        [](auto...) { return VK_ERROR_INITIALIZATION_FAILED; });
        for (int index = 0; const Device* device = deviceAt(index); index++)
            EXPECT_THAT(device->info().id, testing::Not(HasSubstr("vulkan")));
        EXPECT_THAT([] { openDevice("vulkan"); }, failsSaying("the driver did not start"));
    }
    auto card = pretendType(VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
    const Device* best = bestGpu([] { return true; });
    ASSERT_TRUE(best);
    EXPECT_THAT(best->info().id, testing::AnyOf(testing::StrEq("vulkan:0"), HasSubstr("cuda")));
}

} // namespace
} // namespace kiln::vulkan
