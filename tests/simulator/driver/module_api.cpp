// Entry points: modules, kernels and launches.
#include "driver/driver.h"
#include "machine/grid.h"
#include "ptx/parse_module.h"

#include <pthread.h>

#include <algorithm>
#include <cstdio>

using namespace kiln::simulator;

namespace {

/// NVIDIA's compiler runs on the caller's stack, and does not say how much of it it needs.
void requireCompilerStack() {
    constexpr std::size_t leastBytes = 1 << 20;
    pthread_attr_t thread;
    std::size_t bytes = 0;
    pthread_getattr_np(pthread_self(), &thread);
    pthread_attr_getstacksize(&thread, &bytes);
    pthread_attr_destroy(&thread);
    if (bytes < leastBytes)
        violation(CUDA_ERROR_UNKNOWN, "compiling may overflow this thread's stack of ", bytes, " bytes");
}

std::unique_ptr<Program> load(Driver& driver, const Context& context, std::string_view image) {
    requireCompilerStack();
    if (image.starts_with("\177ELF") || image.starts_with("\x50\xed\x55\xba"))
        throw Failure(Failure::Kind::BadPtx, CUDA_ERROR_NO_BINARY_FOR_GPU, "the simulator runs only PTX");
    std::unique_ptr<Program> program = parseModule(image, driver.memory, context.device);
    if (program->architecture > driver.settings.architecture) {
        releaseVariables(*program, driver.memory);
        rejectPtx("PTX for sm_", program->architecture, " cannot run on sm_", driver.settings.architecture);
    }
    return program;
}

/// The options of cuModuleLoadDataEx.
struct JitOptions {
    std::span<CUjit_option> keys;
    void** values;

    void writeLog(CUjit_option bufferKey, CUjit_option sizeKey, const char* text) const {
        const auto buffer = std::ranges::find(keys, bufferKey);
        const auto size = std::ranges::find(keys, sizeKey);
        if (buffer == keys.end() || size == keys.end())
            return;
        void*& sizeValue = values[size - keys.begin()];
        const std::size_t capacity = static_cast<unsigned>(std::bit_cast<std::uintptr_t>(sizeValue));
        const int length = std::snprintf(static_cast<char*>(values[buffer - keys.begin()]), capacity, "%s", text);
        sizeValue = std::bit_cast<void*>(std::min<std::uintptr_t>(length, capacity));
    }
};

unsigned residentBlocks(const Settings& settings, const Kernel& kernel, unsigned blockSize,
                        std::size_t dynamicSharedBytes) {
    if (blockSize > kernel.function.maxThreads || dynamicSharedBytes > kernel.maxDynamicSharedBytes)
        return 0;
    const std::uint64_t sharedBytes = std::max<std::uint64_t>(kernel.function.sharedBytes + dynamicSharedBytes, 1);
    return std::min<std::uint64_t>({maxBlocksPerMultiprocessor,
                                    maxThreadsPerMultiprocessor / alignUp(blockSize, warpSize),
                                    settings.mostSharedBytes() / sharedBytes});
}

void checkShape(const Launch& launch, const Kernel& kernel) {
    const auto fits = [](Extent extent, Extent limit) {
        return extent.x - 1 < limit.x && extent.y - 1 < limit.y && extent.z - 1 < limit.z;
    };
    const auto refuse = [&](const char* what, Extent extent) {
        violation(CUDA_ERROR_INVALID_VALUE, kernel.function.name, " cannot run with a ", what, " of ", extent.x, "x",
                  extent.y, "x", extent.z);
    };
    if (!fits(launch.grid, {maxGridWidth, maxGridHeight, maxGridHeight}))
        refuse("grid", launch.grid);
    const Extent requiredBlock = kernel.function.requiredBlock;
    if (!fits(launch.block, {maxThreadsPerBlock, maxThreadsPerBlock, maxBlockDepth}) ||
        launch.block.volume() > kernel.function.maxThreads ||
        (requiredBlock.volume() != 0 && launch.block != requiredBlock))
        refuse("block", launch.block);
    if (launch.dynamicSharedBytes > kernel.maxDynamicSharedBytes)
        violation(CUDA_ERROR_INVALID_VALUE, kernel.function.name, " cannot have ", launch.dynamicSharedBytes,
                  " bytes of dynamic shared memory");
}

std::span<const std::byte> findArgumentBuffer(void** extra) {
    const std::byte* data = nullptr;
    const std::size_t* size = nullptr;
    for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
        if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
            data = static_cast<const std::byte*>(extra[1]);
        else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = static_cast<const std::size_t*>(extra[1]);
        else
            violation(CUDA_ERROR_INVALID_VALUE, "unknown key ", *extra, " among the extra options");
    }
    return {&required(data), required(size)};
}

std::vector<std::byte> copyArguments(const Function& kernel, void** parameters, void** extra) {
    if (extra != nullptr) {
        if (parameters != nullptr)
            violation(CUDA_ERROR_INVALID_VALUE, "the arguments are given in both ways");
        const std::span<const std::byte> buffer = findArgumentBuffer(extra);
        if (buffer.size() != kernel.parameterBytes)
            violation(CUDA_ERROR_INVALID_VALUE, kernel.name, " takes ", kernel.parameterBytes,
                      " bytes of arguments, not ", buffer.size());
        return {buffer.begin(), buffer.end()};
    }
    std::vector<std::byte> arguments(kernel.parameterBytes, poison);
    for (const Slot& slot : kernel.parameters)
        std::copy_n(&required(static_cast<const std::byte*>(required(parameters++))), slot.size,
                    arguments.begin() + slot.offset);
    return arguments;
}

} // namespace

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned optionCount, CUjit_option* optionKeys,
                            void** optionValues) {
    return withContext([&](Driver& driver, Context& context) {
        const JitOptions options{{optionKeys, optionCount}, optionValues};
        const auto writeLogs = [&](const char* errors) {
            options.writeLog(CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, "");
            options.writeLog(CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, errors);
        };
        try {
            const char* text = &required(static_cast<const char*>(image));
            required(module) = driver.modules.add(std::make_shared<Module>(context, load(driver, context, text)));
        } catch (const Failure& failure) {
            writeLogs(failure.what());
            throw;
        }
        writeLogs("");
    });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
    return cuModuleLoadDataEx(module, image, 0, nullptr, nullptr);
}

CUresult cuModuleUnload(CUmodule handle) {
    return withContext([&](Driver& driver, Context&) {
        const std::shared_ptr<Module> module = driver.modules.remove(handle);
        module->isUnloaded = true;
        for (const auto& [function, kernel] : module->kernels)
            driver.kernels.remove(kernel);
        releaseVariables(*module->program, driver.memory);
    });
}

CUresult cuModuleGetFunction(CUfunction* result, CUmodule handle, const char* name) {
    return withContext([&](Driver& driver, Context&) {
        const std::shared_ptr<Module> module = driver.modules[handle];
        const std::deque<Function>& functions = module->program->functions;
        const auto found = std::ranges::find(functions, &required(name), &Function::name);
        if (found == functions.end() || !found->isKernel)
            fail(CUDA_ERROR_NOT_FOUND);
        CUfunction& kernel = module->kernels[&*found];
        if (kernel == nullptr)
            kernel = driver.kernels.add(
                std::make_shared<Kernel>(module, *found, maxSharedBytesPerBlock - found->sharedBytes));
        required(result) = kernel;
    });
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule handle, const char* name) {
    return withContext([&](Driver& driver, Context&) {
        const auto& variables = driver.modules[handle]->program->variables;
        const auto found = variables.find(&required(name));
        if (found == variables.end())
            fail(CUDA_ERROR_NOT_FOUND);
        if (address != nullptr)
            *address = found->second.address;
        if (size != nullptr)
            *size = found->second.size;
    });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction handle) {
    return withContext([&](Driver& driver, Context&) {
        const Kernel& kernel = *driver.kernels[handle];
        const Program& program = *kernel.module->program;
        required(value) = static_cast<int>([&]() -> std::uint64_t {
            switch (attribute) {
            case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK: return kernel.function.maxThreads;
            case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: return kernel.function.sharedBytes;
            case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: return program.constantBank.size;
            case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: return kernel.function.frameBytes;
            // Nothing allocates registers here. This is the most that allows a full block.
            case CU_FUNC_ATTRIBUTE_NUM_REGS: return 64;
            case CU_FUNC_ATTRIBUTE_PTX_VERSION: return program.architecture;
            case CU_FUNC_ATTRIBUTE_BINARY_VERSION: return driver.settings.architecture;
            case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES: return kernel.maxDynamicSharedBytes;
            default: violation(CUDA_ERROR_NOT_SUPPORTED, "attribute ", attribute, " is not simulated");
            }
        }());
    });
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
    return withContext([&](Driver& driver, Context&) {
        Kernel& kernel = *driver.kernels[handle];
        if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)
            return;
        if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ||
            static_cast<unsigned>(value) > driver.settings.mostSharedBytes() - kernel.function.sharedBytes)
            violation(CUDA_ERROR_INVALID_VALUE, "attribute ", attribute, " cannot be set to ", value);
        kernel.maxDynamicSharedBytes = value;
    });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction handle, int blockSize,
                                                     size_t dynamicSharedBytes) {
    return withContext([&](Driver& driver, Context&) {
        if (blockSize <= 0)
            violation(CUDA_ERROR_INVALID_VALUE, "a block cannot have ", blockSize, " threads");
        required(blocks) =
            static_cast<int>(residentBlocks(driver.settings, *driver.kernels[handle], blockSize, dynamicSharedBytes));
    });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, CUfunction handle,
                                          CUoccupancyB2DSize sharedBytesFor, size_t dynamicSharedBytes, int limit) {
    return withContext([&](Driver& driver, Context&) {
        const Kernel& kernel = *driver.kernels[handle];
        required(gridSize) = required(blockSize) = 0;
        const int largest = static_cast<int>(kernel.function.maxThreads);
        for (int size = limit > 0 ? std::min(limit, largest) : largest; size > 0; size = (size - 1) & -int{warpSize}) {
            const std::size_t sharedBytes = sharedBytesFor != nullptr ? sharedBytesFor(size) : dynamicSharedBytes;
            const auto blocks =
                static_cast<int>(residentBlocks(driver.settings, kernel, size, sharedBytes) * multiprocessorCount);
            if (blocks * size > *gridSize * *blockSize) {
                *gridSize = blocks;
                *blockSize = size;
            }
        }
    });
}

CUresult cuLaunchKernel(CUfunction handle, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                        unsigned blockY, unsigned blockZ, unsigned dynamicSharedBytes, CUstream streamHandle,
                        void** parameters, void** extra) {
    return withContext([&](Driver& driver, Context& context) {
        const Kernel& kernel = *driver.kernels[handle];
        const std::shared_ptr<Stream> stream = driver.stream(streamHandle);
        if (&kernel.module->context != &context || &stream->context != &context)
            violation(CUDA_ERROR_INVALID_HANDLE, "the function and the stream must belong to the current context");
        Launch launch{kernel.module->program.get(),
                      &kernel.function,
                      context.device,
                      {gridX, gridY, gridZ},
                      {blockX, blockY, blockZ},
                      dynamicSharedBytes,
                      copyArguments(kernel.function, parameters, extra)};
        checkShape(launch, kernel);
        stream->enqueue({[&driver, module = kernel.module, launch = std::move(launch)]() mutable {
            if (module->isUnloaded)
                violation(CUDA_ERROR_LAUNCH_FAILED, launch.kernel->name, " was unloaded while it was queued");
            Grid(launch, driver.memory).run();
        }});
    });
}
