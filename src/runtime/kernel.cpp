#include "runtime/kernel.h"

#include "device/cache.h"
#include "device/profile.h"
#include "heap/heap_memory.h"
#include "inspect/inspector.h"
#include "objects/flatten_calls.h"
#include "runtime/lacked_features.h"
#include "runtime/queue.h"
#include "support/compiler_stack.h"
#include "support/llvm_errors.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Bitcode/BitcodeReader.h>

namespace kiln {
namespace {

/// The cached result for `key`, or else that of `make`.
template <typename Make>
std::string cached(const std::string& key, const Dump& dump, Make make) {
    // Lines come from the PDB, which no key covers.
    if (dump.keepsLines())
        return onCompilerStack(make);
    if (!dump.enabled())
        if (std::optional<std::string> found = findInCache(key))
            return std::move(*found);
    std::string result = onCompilerStack(make);
    storeInCache(key, result);
    return result;
}

std::string describe(const Options& options) {
    return llvm::formatv("{0} {1} {2} {3} {4}", options.lacks, options.fastMath, options.boundsChecks,
                         options.stackLimit, options.vectorWidth);
}

DeviceKind kindOf(const Device& device) {
    return llvm::StringSwitch<DeviceKind>(device.info().id)
        .StartsWith("cuda", DeviceKind::Cuda)
        .StartsWith("vulkan", DeviceKind::Vulkan)
        .StartsWith("opencl", DeviceKind::OpenCL)
        .Default(DeviceKind::Cpu);
}

Options optionsOf(const kiln_request& request, const Device& device) {
    return {request.fast_math != 0,
            request.bounds_checks != 0,
            static_cast<uint32_t>(request.stack_limit),
            static_cast<uint32_t>(request.vector_width),
            kindOf(device),
            featuresLackedBy(device.info())};
}

GroupShape groupOf(const kiln_request& request, const Device& device) {
    GroupShape group;
    std::ranges::copy(request.group_size, group.size.begin());
    group.subgroupSize = group ? device.info().subgroup_size : 0;
    return group;
}

std::string describe(const GroupShape& group) {
    return llvm::formatv("{0} {1}", llvm::make_range(group.size.begin(), group.size.end()), group.subgroupSize);
}

bool overlap(const kiln_region& first, const kiln_region& second) {
    auto begin = reinterpret_cast<uintptr_t>(first.address), other = reinterpret_cast<uintptr_t>(second.address);
    return std::max(begin, other) < std::min(begin + first.bytes, other + second.bytes);
}

bool writesOverlap(const Signature& signature, const Launch& launch) {
    for (size_t i = 0; i < signature.regions.size(); i++) {
        bool writes = signature.regions[i].writes();
        for (size_t j = 0; writes && j < signature.regions.size(); j++)
            if (j != i && overlap(launch.regions[i], launch.regions[j]))
                return true;
        // The kernel reaches all extra regions through one pointer, so among themselves they may overlap.
        for (const kiln_extra_region& extra : extrasOf(launch))
            if ((writes || extra.is_written) && overlap(launch.regions[i], extra.region))
                return true;
    }
    return false;
}

} // namespace

Kernel::Kernel(Device& device, const kiln_request& request, clr::Oracle& oracle, std::string* findings)
    : device_(device), options_(optionsOf(request, device)) {
    const Profile::Timer timer(KILN_COMPILE);
    // Importing stays on this thread: it runs static constructors, which may be waiting for it.
    clr::Recording recording(oracle);
    clr::Clr clr(recording);
    std::unique_ptr<llvm::LLVMContext> context = makeContext();
    Imported imported =
        importKernel(*context, clr, options_, request.rank, request.long_index, groupOf(request, device));

    // The CPU has a layout of its own for the frames of recursion.
    imported.dependsOnDeviceKind |= hasRecursion(*imported.module);

    // The answers determine the IR, and hold no addresses, so they are its cheapest digest.
    std::string answers = recording.save();
    std::string kind = imported.dependsOnDeviceKind ? std::to_string(static_cast<int>(options_.deviceKind)) : "any";
    std::string key = cacheKey(
        {"prepared", answers, kind, describe(options_), describe(imported.group), std::to_string(request.rank)});
    auto siteKinds = [this](uint32_t site) { return importedSites_.at(prepared_.sites.at(site).imported).kind; };
    Inspector inspector(signature(), options_, siteKinds);
    if (findings)
        dump_ = Dump(inspector);
    else if (Dump::isRequested())
        dump_ = Dump(clr.displayName(clr.launchBody().handle) + "-" + key.substr(0, 8) + "-" + device.info().id);

    prepared_ = Prepared::load(
        cached(key, dump_, [&] { return prepare(imported, clr, options_, device.info().id, dump_).save(); }));
    importedSites_ = std::move(imported.sites);

    const GroupShape& group = signature().group;
    if (!group.launchSharedBytes.empty() || std::cmp_greater(group.fixedSharedBytes, device.info().max_shared_bytes))
        sharedArray_ = userPosition(clr, prepared_.sharedArray) + ": ";
    requireSharedBytes(group.fixedSharedBytes);
    for (auto [frames, position] : llvm::zip(prepared_.heaviest, heaviest_))
        if (!frames.empty() && llvm::is_contained({DeviceKind::Vulkan, DeviceKind::OpenCL}, options_.deviceKind))
            position = firstPosition(clr, frames) + ": ";

    if (findings) {
        compile(/*mayOverlap=*/false);
        *findings = inspector.encode();
        dump_ = {};
    } else if (dump_.enabled()) {
        dump_.file("recording.bin", recording.save());
    }
}

void Kernel::requireSharedBytes(uint64_t bytes) const {
    const kiln_device_info& info = device_.info();
    if (std::cmp_greater(bytes, info.max_shared_bytes))
        throw CompileError(
            llvm::formatv("This kernel cannot run on {0}.\n\n{1}Each group needs {2} bytes of shared "
                          "memory, and the device has at most {3}.\n  Use smaller or fewer shared arrays.",
                          info.id, sharedArray_, bytes, info.max_shared_bytes));
}

Kernel::Kernel(Device& device, const kiln_request& request, Prepared prepared, std::vector<Site> sites,
               std::string code)
    : device_(device), options_(optionsOf(request, device)), prepared_(std::move(prepared)),
      importedSites_(std::move(sites)), givenCode_(std::move(code)) {}

std::string Kernel::report(uint32_t site) const {
    const FaultSite& placed = prepared_.sites.at(site);
    return faultReport(placed, importedSites_.at(placed.imported));
}

bool Kernel::throwsUseObjects() const {
    return llvm::any_of(prepared_.sites,
                        [&](const FaultSite& site) { return importedSites_.at(site.imported).usesObjects; });
}

const std::shared_ptr<Program>& Kernel::programFor(const Launch& launch) {
    if (signature().group)
        requireSharedBytes(signature().group.sharedBytes(launch));
    bool mayOverlap = writesOverlap(signature(), launch);
    Variant& variant = variants_[mayOverlap];
    if (!variant.isReady.load(std::memory_order_acquire)) {
        const Profile::Timer timer(KILN_COMPILE);
        std::scoped_lock lock(compiling_);
        if (!variant.program)
            variant.program = device_.load(compile(mayOverlap), signature());
        variant.isReady.store(true, std::memory_order_release);
    }
    return variant.program;
}

Latitude Kernel::latitude() const {
    return onCompilerStack([&] {
        std::unique_ptr<llvm::LLVMContext> context = makeContext();
        return findLatitude(itemFunction(*parse(*context)), signature());
    });
}

std::unique_ptr<llvm::Module> Kernel::parse(llvm::LLVMContext& context) const {
    return valueOrThrow(llvm::parseBitcodeFile(llvm::MemoryBufferRef(prepared_.bitcode, "kernel"), context));
}

std::string Kernel::code(bool mayOverlap) {
    std::scoped_lock lock(compiling_);
    return compile(mayOverlap);
}

bool Kernel::run(const Launch& launch, Fault& fault) {
    Program& program = *programFor(launch);
    waitForQueuedWork(signature(), launch);
    const Profile::Timer timer(KILN_KERNEL);
    return program.run(launch, fault);
}

std::string Kernel::compile(bool mayOverlap) {
    if (!mayOverlap && !givenCode_.empty())
        return givenCode_;
    Prepared keyed{signature(), {}, {}, prepared_.bitcode};
    std::string key =
        cacheKey({mayOverlap ? "overlapping" : "apart", keyed.save(), describe(options_), device_.target()});
    return cached(key, dump_, [&] {
        std::unique_ptr<llvm::LLVMContext> context = makeContext();
        std::unique_ptr<llvm::Module> module = parse(*context);
        if (mayOverlap)
            for (llvm::Argument& parameter : itemFunction(*module).args())
                parameter.removeAttr(llvm::Attribute::NoAlias);
        try {
            return device_.compile(*module, signature(), options_, dump_);
        } catch (const LimitError& error) {
            throw CompileError(llvm::formatv("This kernel cannot run on {0}.\n\n{1}{2}", device_.info().id,
                                             heaviest_.at(static_cast<size_t>(error.limit)), error.what()));
        }
    });
}

} // namespace kiln
