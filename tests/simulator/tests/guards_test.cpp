// Each guard fires, says why, and leaves the context failed.
#include "gpu_test.h"

#include <algorithm>
#include <array>
#include <bit>
#include <set>

namespace {

class Guards : public GpuTest {
protected:
    void SetUp() override {
        GpuTest::SetUp();
        testing::internal::CaptureStderr();
    }

    void TearDown() override {
        const std::string printed = testing::internal::GetCapturedStderr();
        EXPECT_NE(printed.find(message_), std::string::npos) << printed;
        GpuTest::TearDown();
    }

    void expectViolation(CUresult actual, CUresult expected, const char* message) {
        EXPECT_EQ(actual, expected);
        EXPECT_EQ(cuCtxSynchronize(), expected) << "the error must stick";
        message_ = message;
    }

    /// Runs the body on an allocation of 10 bytes.
    void expectFault(const char* body, CUresult expected, const char* message, unsigned threads = 1) {
        EXPECT_OK(launch(kernelAround(body), {1, threads}, allocate(10)));
        expectViolation(cuStreamSynchronize(nullptr), expected, message);
    }

    void expectRejection(const std::string& text, const char* message) {
        std::array<char, 200> log{};
        std::array keys{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
        std::array<void*, 2> values{log.data(), std::bit_cast<void*>(log.size())};
        EXPECT_EQ(cuModuleLoadDataEx(&module, text.c_str(), 2, keys.data(), values.data()), CUDA_ERROR_INVALID_PTX);
        EXPECT_STREQ(log.data(), message);
        EXPECT_OK(cuCtxSynchronize());
        message_ = message;
    }

private:
    std::string message_;
};

TEST_F(Guards, PtxThatIsNotUnderstood) {
    expectRejection(moduleAround("frob.b32 r, r;"), "PTX line 7: unknown instruction frob.b32");
    expectRejection(moduleAround("add.odd.s32 r, r, r;"), "PTX line 7: unknown instruction add.odd.s32");
    expectRejection(moduleAround("add.s32 r, r;"), "PTX line 7: add.s32 takes 3 operands, not 2");
    expectRejection(moduleAround("add.s32 r, r, r4;"), "PTX line 7: unknown operand 'r4' of add.s32");
    expectRejection(moduleAround("bra nowhere;"), "PTX line 8: unknown label nowhere");
    expectRejection(moduleAround("") + ".extern .func sinf();", "PTX line 9: unresolved function sinf");
    expectRejection(moduleAround("{"), "PTX line 8: the text ends too early");
    expectRejection(".version 8.8\n.target sm_120\n.address_size 64\n", "PTX for sm_120 cannot run on sm_90");
}

TEST_F(Guards, ReadPastTheEnd) {
    expectFault("ld.global.u32 r, [argument+8];", CUDA_ERROR_ILLEGAL_ADDRESS,
                "offset 8 of an allocation of 10 bytes (test, PTX line 7");
}

TEST_F(Guards, WriteBeforeTheStart) {
    expectFault("st.u8 [argument+-1], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "offset -1 of an allocation");
}

TEST_F(Guards, MisalignedVector) {
    expectFault("ld.global.v2.u16 {h1, h2}, [argument+2];", CUDA_ERROR_MISALIGNED_ADDRESS, "misaligned access to 4");
}

TEST_F(Guards, MatrixInstructionInPartOfAWarp) {
    expectFault(".shared .align 16 .b8 rows[16]; ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [rows];",
                CUDA_ERROR_ILLEGAL_INSTRUCTION, "only lanes 0xffff run a matrix instruction", 16);
}

TEST_F(Guards, AnAsynchronousCopyLandsOnlyWhenItIsAwaited) {
    const CUdeviceptr words = upload(std::vector{5, 0, 0});
    EXPECT_OK(launch(kernelAround(".shared .align 4 .b8 cell[4]; cp.async.ca.shared.global [cell], [argument], 4;"
                                  "cp.async.commit_group; cp.async.wait_group 1;"
                                  "ld.shared.u32 r, [cell]; st.global.u32 [argument+4], r; cp.async.wait_group 0;"
                                  "ld.shared.u32 r, [cell]; st.global.u32 [argument+8], r;"),
                     {}, words));
    EXPECT_EQ(download<int>(words, 3), (std::vector{5, 0x7b7b7b7b, 5}));
}

TEST_F(Guards, BlocksOvertakeEarlierOnes) {
    constexpr unsigned blocks = 32;
    const CUdeviceptr words = upload(std::vector<unsigned>(blocks + 1));
    EXPECT_OK(launch(kernelAround("bar.sync 0; atom.global.add.u32 r, [argument], 1; mov.u32 r1, %ctaid.x;"
                                  "mad.wide.u32 d, r, 4, argument; st.global.u32 [d+4], r1;"),
                     {blocks, 1}, words));
    const std::vector<unsigned> finished = download<unsigned>(words + sizeof(unsigned), blocks);
    EXPECT_FALSE(std::ranges::is_sorted(finished));
    EXPECT_EQ(std::set(finished.begin(), finished.end()).size(), blocks);
}

TEST_F(Guards, SharedOverrun) {
    expectFault(".shared .b32 a[2]; st.shared.u32 [a+8], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "8 bytes of shared memory");
}

TEST_F(Guards, LocalOverrun) {
    expectFault(".local .b32 a[2]; st.local.u32 [a+8], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "8 bytes of local memory");
}

TEST_F(Guards, PointerOfAnotherSpace) {
    expectFault(".local .b32 a; cvta.local.u64 d, a; st.global.u32 [d], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "stray");
}

TEST_F(Guards, WriteToAParameter) {
    expectFault("cvta.param.u64 d, parameter; st.u32 [d], 0;", CUDA_ERROR_ILLEGAL_ADDRESS, "write to a kernel param");
}

TEST_F(Guards, WriteAfterANonCoherentRead) {
    expectFault("ld.global.nc.u32 r, [argument]; st.u8 [argument+4], 0;\nst.u8 [argument+3], 0;",
                CUDA_ERROR_ILLEGAL_ADDRESS, "ld.global.nc (test, PTX line 8");
}

TEST_F(Guards, NonCoherentReadAfterAWrite) {
    expectFault("st.u8 [argument+3], 0; ld.global.nc.u32 r, [argument];", CUDA_ERROR_ILLEGAL_ADDRESS, "ld.global.nc");
}

TEST_F(Guards, Trap) {
    expectFault("trap;", CUDA_ERROR_LAUNCH_FAILED, "trap");
}

TEST_F(Guards, BarrierThatSomeThreadsNeverReach) {
    expectFault("mov.u32 r, %warpid; bar.sync r;", CUDA_ERROR_LAUNCH_FAILED, "deadlock", 64);
}

TEST_F(Guards, LaneOutsideItsOwnMask) {
    expectFault("bar.warp.sync 1;", CUDA_ERROR_ILLEGAL_INSTRUCTION, "lane 1 is not in its mask", 2);
}

TEST_F(Guards, PageableMemoryInAKernel) {
    int value = 0;
    EXPECT_OK(launch(kernel("add"), {}, &value, 1));
    expectViolation(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS, "neither device memory nor page-locked");
}

TEST_F(Guards, MemoryOfAnotherDevice) {
    CUcontext other = nullptr;
    EXPECT_OK(cuDevicePrimaryCtxRetain(&other, 1));
    EXPECT_OK(cuCtxPushCurrent(other));
    const CUdeviceptr foreign = allocate(sizeof(int));
    EXPECT_OK(cuCtxPopCurrent(nullptr));
    EXPECT_OK(launch(kernel("add"), {}, foreign, 1));
    expectViolation(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS, "is memory of device 1");
    EXPECT_OK(cuDevicePrimaryCtxRelease(1));
}

TEST_F(Guards, FreeingWhatQueuedWorkUses) {
    const CUdeviceptr value = allocate(sizeof(int));
    EXPECT_OK(launch(kernel("add"), {}, value, 1));
    EXPECT_OK(cuMemFree(value));
    expectViolation(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS, "freed");
}

TEST_F(Guards, FreeingHostMemoryThatAQueuedCopyUses) {
    int* value = allocatePageLocked(0);
    EXPECT_OK(cuMemcpyDtoHAsync(value, allocate(sizeof(int)), sizeof(int), nullptr));
    EXPECT_OK(cuMemFreeHost(value));
    expectViolation(cuCtxSynchronize(), CUDA_ERROR_ILLEGAL_ADDRESS, "stray access");
}

TEST_F(Guards, UnloadingAQueuedKernel) {
    EXPECT_OK(launch(kernel("add"), {}, allocate(sizeof(int)), 1));
    EXPECT_OK(cuModuleUnload(module));
    expectViolation(cuCtxSynchronize(), CUDA_ERROR_LAUNCH_FAILED, "unloaded while it was queued");
}

TEST_F(Guards, UsingMemoryBeforeItsStreamAllocatesIt) {
    CUdeviceptr value = 0;
    EXPECT_OK(cuMemAllocAsync(&value, sizeof(int), createStream()));
    EXPECT_OK(cuMemsetD32(value, 0, 1));
    expectViolation(cuStreamSynchronize(nullptr), CUDA_ERROR_ILLEGAL_ADDRESS, "not ordered after its allocation");
}

TEST_F(Guards, FreeingTwice) {
    const CUdeviceptr value = allocate(1);
    EXPECT_OK(cuMemFree(value));
    expectViolation(cuMemFree(value), CUDA_ERROR_INVALID_VALUE, "not the start of a live allocation");
}

TEST_F(Guards, CopyPastTheEnd) {
    expectViolation(cuMemcpyDtoD(allocate(8), allocate(7), 8), CUDA_ERROR_INVALID_VALUE, "an allocation of 7 bytes");
}

TEST_F(Guards, OverlappingCopy) {
    const CUdeviceptr start = allocate(8);
    expectViolation(cuMemcpy(start + 1, start, 4), CUDA_ERROR_INVALID_VALUE, "overlap");
}

TEST_F(Guards, NoCurrentContext) {
    EXPECT_OK(cuCtxSetCurrent(nullptr));
    CUdeviceptr address = 0;
    expectViolation(cuMemAlloc(&address, 1), CUDA_ERROR_INVALID_CONTEXT, "no current context");
}

TEST_F(Guards, DestroyedStream) {
    const CUstream stream = createStream();
    EXPECT_OK(cuStreamDestroy(stream));
    expectViolation(cuStreamSynchronize(stream), CUDA_ERROR_INVALID_HANDLE, "is not a live stream");
}

TEST_F(Guards, BlockThatIsTooLarge) {
    expectViolation(launch(kernel("add"), {1, 1025}, nullptr, 1), CUDA_ERROR_INVALID_VALUE, "a block of 1025x1x1");
}

TEST_F(Guards, EmptyGrid) {
    expectViolation(launch(kernel("add"), {0, 1}, nullptr, 1), CUDA_ERROR_INVALID_VALUE, "a grid of 0x1x1");
}

TEST_F(Guards, TimeOfAnEventThatKeepsNone) {
    const CUevent event = createEvent(CU_EVENT_DISABLE_TIMING);
    float milliseconds = 0;
    EXPECT_OK(cuEventRecord(event, nullptr));
    expectViolation(cuEventElapsedTime(&milliseconds, event, event), CUDA_ERROR_INVALID_HANDLE, "must keep time");
}

TEST_F(Guards, CallFromAHostFunction) {
    EXPECT_OK(cuLaunchHostFunc(nullptr, [](void*) { cuCtxSynchronize(); }, nullptr));
    expectViolation(cuStreamSynchronize(nullptr), CUDA_ERROR_NOT_PERMITTED, "a host function must not call CUDA");
}

} // namespace
