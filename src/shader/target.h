#pragma once

#include <cstdint>
#include <string>

namespace kiln::shader {

enum class Dialect : uint8_t {
    /// For Vulkan 1.2 with bufferDeviceAddress and shaderInt64. The entry point is `main`.
    Glsl,
    /// For OpenCL C 1.2 or later, with 64-bit addresses. The kernel is `entryName`.
    OpenCl,
};

inline constexpr const char* entryName = "kiln_entry";

/// What a driver's arithmetic of one width is known to do. Kiln's own code makes up for the first and the last two.
struct FloatSupport {
    /// Vulkan's shaderDenormPreserve, for which the shader then asks, or OpenCL's CL_FP_DENORM.
    bool subnormals = false;
    /// Vulkan's shaderSignedZeroInfNanPreserve, for which the shader then asks.
    bool specialValues = false;
    /// Vulkan's shaderRoundingModeRTE, for which the shader then asks.
    bool roundsToNearest = false;
    /// Whether `/` and `sqrt` are correctly rounded. Vulkan never promises it. OpenCL does for doubles, and for floats
    /// under -cl-fp32-correctly-rounded-divide-sqrt.
    bool exactDivision = false;
    /// Whether `fma` rounds once. OpenCL promises it; Vulkan does not.
    bool fusedMultiplyAdd = false;
};

/// A product of `rows` by `depth` and `depth` by `columns` elements.
struct MatrixShape {
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint32_t depth = 0;

    explicit operator bool() const { return rows != 0; }

    /// Whether such matrices make up the product of ir/tile.h, if each subgroup holds a row for each of its lanes.
    bool suitsTiles(uint32_t subgroupSize) const;
};

/// All that generated source depends on besides the kernel and its options.
struct Target {
    Dialect dialect = Dialect::Glsl;
    /// The Features of ir/features.h that the device lacks.
    uint32_t lacks = 0;
    FloatSupport floats;
    FloatSupport doubles;
    /// Vulkan's storageBuffer8BitAccess and storageBuffer16BitAccess. Without them, narrow stores are atomic updates.
    bool narrowAccesses = true;
    /// Vulkan's shaderBufferFloat32AtomicAdd.
    bool floatAtomicAdd = false;
    /// Whether `fusedMultiplyAdd` comes from VK_KHR_shader_fma, and not from the driver's habit.
    bool fmaInstruction = false;
    /// The items of a subgroup, if all subgroups of a group but the last are full, hold consecutive items, and have
    /// ballots and shuffles. No GroupShape has more. With 0, subgroups work through shared memory.
    uint32_t subgroupSize = 0;
    /// Zero, or the shape of the cooperative matrices that add products of halves to floats. See suitsTiles.
    MatrixShape matrices = {};
    /// Whether no allocation can be larger, so that an offset in a region has 32 bits.
    bool arraysAreBelow4GiB = false;
    /// Lavapipe takes a subgroup's barrier for the whole group's, and loads behind a `break` that all lanes took.
    bool isLavapipe = false;
    /// The most bytes of arguments that can be passed by value: maxPushConstantsSize or CL_DEVICE_MAX_PARAMETER_SIZE.
    uint32_t directBytes = 128;
    /// The most private memory that the items of a group may have together. A CPU's driver puts it on one stack.
    uint64_t groupPrivateBytes = UINT64_MAX;

    /// For Device::target().
    std::string describe() const;
};

} // namespace kiln::shader
