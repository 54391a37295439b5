#include "shader/shader.h"

#include "ir/tile.h"
#include "support/bytes.h"

#include <bit>

namespace kiln::shader {

bool MatrixShape::suitsTiles(uint32_t subgroupSize) const {
    auto divides = [](uint32_t part, uint32_t whole) { return part > 0 && whole % part == 0; };
    // A shader indexes its shared arrays by as much as four halves.
    return divides(subgroupSize, tileSize) && divides(rows, subgroupSize) && divides(columns, tileSize) &&
           divides(depth, tileDepth) && divides(subgroupSize, rows * columns) && std::min(columns, depth) >= 4;
}

std::string Target::describe() const {
    auto bits = [](const FloatSupport& it) {
        return llvm::formatv("{0:d}{1:d}{2:d}{3:d}{4:d}", it.subnormals, it.specialValues, it.roundsToNearest,
                             it.exactDivision, it.fusedMultiplyAdd)
            .str();
    };
    return llvm::formatv("{0} {1} {2} {3} {4:d}{5:d}{6:d} {7} {8} {9} {10:d}{11:d} {12}x{13}x{14}",
                         dialect == Dialect::Glsl ? "glsl" : "opencl", lacks, bits(floats), bits(doubles),
                         narrowAccesses, floatAtomicAdd, fmaInstruction, subgroupSize, directBytes, groupPrivateBytes,
                         isLavapipe, arraysAreBelow4GiB, matrices.rows, matrices.columns, matrices.depth);
}

std::vector<uint64_t> Shader::pack(const Dispatch& dispatch, std::span<const uint64_t> slots) const {
    const auto header = std::bit_cast<std::array<uint64_t, sizeof dispatch / sizeof(uint64_t)>>(dispatch);
    std::vector<uint64_t> block(arguments.empty() ? 1 : arguments.back().offset / sizeof(uint64_t) + 1);
    for (auto [word, offset, bytes] : arguments)
        std::memcpy(reinterpret_cast<std::byte*>(block.data()) + offset,
                    word < header.size() ? &header[word] : &slots[word - header.size()], bytes);
    return block;
}

std::string CompiledKernel::serialize() const {
    ByteWriter writer;
    for (const Shader* shader : {&general, &tuned}) {
        writer.writeText(shader->source);
        writer.write(shader->plan);
        writer.writeList(shader->arguments);
        writer.write(shader->indirect);
    }
    writer.writeList(tunedIf.steps);
    writer.writeList(tunedIf.alignedSlots);
    writer.writeList(stores);
    writer.writeText(constants);
    return writer.bytes();
}

CompiledKernel CompiledKernel::parse(std::string_view bytes) {
    ByteReader reader(bytes);
    CompiledKernel kernel;
    for (Shader* shader : {&kernel.general, &kernel.tuned}) {
        shader->source = reader.readText();
        shader->plan = reader.read<ThreadPlan>();
        shader->arguments = reader.readList<Argument>();
        shader->indirect = reader.read<uint8_t>() != 0;
    }
    kernel.tunedIf.steps = reader.readList<LaunchTest::Step>();
    kernel.tunedIf.alignedSlots = reader.readList<uint32_t>();
    kernel.stores = reader.readList<RegionStores>();
    kernel.constants = reader.readText();
    return kernel;
}

} // namespace kiln::shader
