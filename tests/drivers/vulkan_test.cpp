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
    const Device* best = bestGpu();
    ASSERT_TRUE(best);
    EXPECT_THAT(best->info().id, testing::AnyOf(testing::StrEq("vulkan:0"), HasSubstr("cuda")));
}

} // namespace
} // namespace kiln::vulkan
