#include "backends/opencl/context.h"
#include "backends/opencl/opencl_devices.h"
#include "pretence.h"

namespace kiln::opencl {
namespace {

template <typename T>
auto pretendAnswer(cl_device_info question, T answer) {
    return Pretence(cl().GetDeviceInfo, [=](auto real, auto device, auto asked, size_t room, void* to, size_t* bytes) {
        if (asked != question)
            return real(device, asked, room, to, bytes);
        *static_cast<T*>(to) = answer;
        return CL_SUCCESS;
    });
}

auto pretendSharing(cl_device_svm_capabilities sharing) {
    return pretendAnswer(CL_DEVICE_SVM_CAPABILITIES, sharing);
}

TEST(OpenCl, ADeviceWithoutSharedVirtualMemoryIsRefused) {
    auto old = pretendSharing(0);
    EXPECT_THAT([] { freshDevice(openClDevices); }, failsSaying("lacks shared virtual memory"));
}

TEST(OpenCl, EveryKindOfSharedVirtualMemoryCarriesResultsAndFaults) {
    for (cl_device_svm_capabilities finer :
         {0, CL_DEVICE_SVM_FINE_GRAIN_BUFFER, CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_SYSTEM}) {
        auto sharing = pretendSharing(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | finer);
        const std::shared_ptr<Program> program = incrementOn(freshDevice(openClDevices));
        std::array<int, 10> items = {};
        const std::optional<Fault> fault =
            cuda::Arguments(10).array(items).number(9).array(items).number(10).run(*program);
        ASSERT_TRUE(fault);
        EXPECT_EQ(fault->index[0], 9);
        increment(*program, 1'000'003);
    }
}

TEST(OpenCl, FullMemoryIsAnErrorAndPasses) {
    auto small = pretendAnswer(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{64 << 20});
    Device& device = freshDevice(openClDevices);
    std::shared_ptr<Buffer> first = device.memory().allocate(40 << 20);
    EXPECT_THAT([&] { device.memory().allocate(40 << 20); }, failsSaying("opencl:0 is out of memory"));
    first.reset();
    {
        // Some drivers find the memory only when it is first used.
        Pretence late(cl().EnqueueSVMMemFill, [](auto...) { return CL_MEM_OBJECT_ALLOCATION_FAILURE; });
        EXPECT_THAT([&] { device.memory().allocate(20 << 20); }, failsSaying("out of memory"));
    }
    EXPECT_TRUE(device.memory().allocate(40 << 20));
    increment(*incrementOn(device), 100);
}

TEST(OpenCl, ALostDeviceIsAnError) {
    Device& device = freshDevice(openClDevices);
    const std::shared_ptr<Program> program = incrementOn(device);
    const std::unique_ptr<Stream> stream = device.memory().createStream();
    Pretence lost(cl().Finish, [](auto real, auto queue) {
        real(queue);
        return CL_OUT_OF_RESOURCES;
    });
    EXPECT_THAT([&] { increment(*program, 100); }, failsSaying("was lost"));
    EXPECT_THAT([&] { stream->synchronize(); }, failsSaying("was lost"));
}

TEST(OpenCl, MemoryIsNotFreedUnderALaunchThatListedIt) {
    Context context(cl().devices[0], "opencl:0");
    const Address address = context.allocate(100, false);
    cl_command_queue queue = cl().CreateCommandQueueWithProperties(context.handle, context.device, nullptr, nullptr);
    cl_event launch = nullptr;
    context.withAllAllocations([&](std::span<const Address> all) {
        EXPECT_THAT(std::vector(all.begin(), all.end()), testing::ElementsAre(address));
        cl().EnqueueMarkerWithWaitList(queue, 0, nullptr, &launch);
        return EventHandle(launch);
    });
    std::string calls;
    Pretence waiting(cl().WaitForEvents, [&](auto real, cl_uint count, const cl_event* events) {
        calls += events[0] == launch ? "wait " : "";
        return real(count, events);
    });
    Pretence freeing(cl().SVMFree, [&](auto real, auto... arguments) {
        calls += "free";
        real(arguments...);
    });
    context.free(address);
    EXPECT_EQ(calls, "wait free");
}

TEST(OpenCl, ASecondProgramComesFromTheCachedBinary) {
    increment(*incrementOn(freshDevice(openClDevices)), 100);
    Pretence noCompiler(cl().CreateProgramWithSource, [](auto, auto, auto, auto, auto, cl_int* result) {
        *result = CL_COMPILER_NOT_AVAILABLE;
        return cl_program{};
    });
    increment(*incrementOn(freshDevice(openClDevices)), 100);
}

} // namespace
} // namespace kiln::opencl
