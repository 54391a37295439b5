#pragma once

#include "gpu/fault_record.h"
#include "gpu/launch_test.h"
#include "gpu/region_stores.h"
#include "gpu/thread_plan.h"
#include "ir/options.h"
#include "shader/target.h"
#include "support/dump.h"

#include <span>

/// Turns the item function into GLSL or OpenCL C, and says how to launch the result.
///
/// A thread runs the item at `origin + its global id` if that is within `extent`, so a launch may be cut into any
/// number of dispatches, with groups of any shape. GLSL takes the group's shape from the specialisation constants 0, 1
/// and 2. If the signature allocates, a dispatch instead lies along x, and its first `workers` threads share the
/// items out among themselves.
///
/// A kernel with groups is dispatched in whole groups of GroupShape::size, from an origin that is a multiple of it. If
/// it allocates, each thread is a worker, so a dispatch has no more threads than there are workers. If the shape has
/// launchSharedBytes, GroupShape::sharedBytes goes into GLSL's specialisation constant 3, or is the size of an OpenCL
/// kernel's last parameter, which is `local`.
namespace kiln::shader {

/// The shared memory that a shader may take besides GroupShape::sharedBytes.
constexpr uint32_t reservedSharedBytes(const Target& target, uint32_t maxGroupSize) {
    return 64 + (target.subgroupSize == 0 ? 4 * maxGroupSize : 0);
}

/// What a dispatch tells its threads besides the slots. Addresses are the device's.
struct Dispatch {
    /// The address of a 32-bit word that is zero until a failing item takes it.
    uint64_t faultClaim = 0;
    /// The address of the FaultReport that this item then fills.
    uint64_t faultReport = 0;
    uint64_t tag = 0;
    std::array<uint64_t, 3> extent = {};
    std::array<uint64_t, 3> origin = {};
    uint64_t workers = 0;
    /// Workers run the items from this number up to `endItem` or the launch's end; x is the fast index.
    uint64_t firstItem = 0;
    uint64_t endItem = UINT64_MAX;
    /// The address of a copy of CompiledKernel::constants, aligned to 16.
    uint64_t constants = 0;
};

/// Where the argument block holds one value.
struct Argument {
    /// The words of a Dispatch come first, and then the slots.
    uint32_t word = 0;
    uint32_t offset = 0;
    /// 4 or 8.
    uint32_t bytes = 0;
};

struct Shader {
    std::string source;
    /// `itemsPerThread` is always 1.
    ThreadPlan plan;
    /// Only what the source reads.
    std::vector<Argument> arguments;
    /// If this is false, the words of the argument block are passed by value: as push constants from offset 0, or as
    /// one `ulong` parameter each. If it is true, the block lies in device memory, and its address is the one word.
    bool indirect = false;

    /// The argument block, which has at least one word.
    std::vector<uint64_t> pack(const Dispatch& dispatch, std::span<const uint64_t> slots) const;
};

/// A kernel as the cache holds it. A driver need only compile a version when a launch first asks for it.
struct CompiledKernel {
    /// Right for every launch.
    Shader general;
    /// Without the checks that `tunedIf` decides. Has no source if it would be the same.
    Shader tuned;
    LaunchTest tunedIf;
    /// One for each region of the signature.
    std::vector<RegionStores> stores;
    /// The kernel's tables. In source they would be copied by each thread.
    std::string constants;

    std::string serialize() const;
    static CompiledKernel parse(std::string_view bytes);
};

/// Compiles the module of ir/item.h, which is used up. Needs no driver.
CompiledKernel compileKernel(llvm::Module& module, const Signature& signature, const Options& options,
                             const Target& target, Dump& dump);

} // namespace kiln::shader
