#include "backends/opencl/opencl_pipeline.h"

#include "backends/opencl/description.h"
#include "backends/opencl/opencl_channel.h"
#include "device/cache.h"
#include "support/compiler_stack.h"
#include "support/error.h"
#include "system/fault_handlers.h"

namespace kiln::opencl {
namespace {

cl_int build(const Context& context, cl_program program, const std::string& options) {
    return onCompilerStack(
        [&] { return cl().BuildProgram(program, 1, &context.device, options.c_str(), nullptr, nullptr); });
}

/// Null if the driver no longer takes the binary.
ProgramHandle loadBinary(const Context& context, const std::string& binary, const std::string& options) {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    ProgramHandle program(
        cl().CreateProgramWithBinary(context.handle, 1, &context.device, &size, &bytes, nullptr, nullptr));
    return program && build(context, program.get(), options) == CL_SUCCESS ? std::move(program) : nullptr;
}

ProgramHandle compile(const Context& context, const std::string& source, const std::string& options) {
    const char* text = source.c_str();
    cl_int result = CL_SUCCESS;
    ProgramHandle program(cl().CreateProgramWithSource(context.handle, 1, &text, nullptr, &result));
    context.check(result, "load a kernel");
    result = build(context, program.get(), options);
    if (result == CL_BUILD_PROGRAM_FAILURE)
        throw DeviceError(
            context.id + " could not compile a kernel:\n" +
            ask<std::string>(cl().GetProgramBuildInfo, program.get(), context.device, CL_PROGRAM_BUILD_LOG));
    context.check(result, "compile a kernel");
    return program;
}

/// Empty if the driver gives none.
std::string binaryOf(cl_program program) {
    std::string binary(ask<size_t>(cl().GetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
    char* bytes = binary.data();
    const cl_int result =
        cl().GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr);
    return result == CL_SUCCESS ? binary : std::string();
}

ProgramHandle buildCached(const Context& context, const std::string& source, const offload::Description& description) {
    const KeepFaultHandlers keep;
    const std::string options = buildOptions(description.target);
    const std::string key = cacheKey({"OpenCL binary", source, options, description.name,
                                      askDevice<std::string>(context.device, CL_DEVICE_VERSION),
                                      askDevice<std::string>(context.device, CL_DRIVER_VERSION)});
    if (const std::optional<std::string> binary = findInCache(key))
        if (ProgramHandle program = loadBinary(context, *binary, options))
            return program;
    ProgramHandle program = compile(context, source, options);
    if (const std::string binary = onCompilerStack([&] { return binaryOf(program.get()); }); !binary.empty())
        storeInCache(key, binary);
    return program;
}

} // namespace

OpenClPipeline::OpenClPipeline(Context& context, const std::string& source, const offload::Description& description)
    : context_(context), program_(buildCached(context, source, description)) {
    cl_int result = CL_SUCCESS;
    kernel_.reset(cl().CreateKernel(program_.get(), shader::entryName, &result));
    context.check(result, "load a kernel");
    maxThreads_ = std::clamp<uint64_t>(
        ask<size_t>(cl().GetKernelWorkGroupInfo, kernel_.get(), context.device, CL_KERNEL_WORK_GROUP_SIZE), 1,
        askDevice<size_t>(context.device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

void OpenClPipeline::dispatch(offload::Channel& channel, const offload::Grid& grid) {
    std::lock_guard lock(arguments_);
    auto pass = [&](cl_int result) { context_.check(result, "pass a kernel its arguments"); };
    for (auto [index, word] : llvm::enumerate(grid.words))
        pass(cl().SetKernelArg(kernel_.get(), index, sizeof word, &word));
    if (grid.sharedBytes > 0)
        pass(cl().SetKernelArg(kernel_.get(), grid.words.size(), grid.sharedBytes, nullptr));

    std::array<size_t, 3> threads;
    std::array<size_t, 3> block;
    for (unsigned axis = 0; axis < 3; axis++) {
        block[axis] = grid.block[axis];
        threads[axis] = grid.blocks[axis] * grid.block[axis];
    }
    auto& queue = static_cast<OpenClChannel&>(channel);
    auto launch = [&] { queue.dispatch(kernel_.get(), threads, block); };
    // Addresses travel as integers, so the driver must be told what to make resident, unless all memory always is.
    auto launchReaching = [&](std::span<const Address> reached) {
        pass(cl().SetKernelExecInfo(kernel_.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, reached.size_bytes(), reached.data()));
        launch();
    };
    if (context_.sharing & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)
        launch();
    else if (grid.followsAddresses)
        context_.withAllAllocations([&](std::span<const Address> all) {
            launchReaching(all);
            return queue.mark();
        });
    else
        launchReaching(grid.reached);
}

} // namespace kiln::opencl
