#include "backends/cuda/compiled_kernel.h"

#include "support/bytes.h"

namespace kiln::cuda {

std::string CompiledKernel::serialize() const {
    ByteWriter writer;
    writer.writeText(general);
    writer.writeText(tuned);
    writer.writeList(tunedIf.steps);
    writer.writeList(tunedIf.alignedSlots);
    writer.writeList(stores);
    return writer.bytes();
}

CompiledKernel CompiledKernel::parse(std::string_view bytes) {
    ByteReader reader(bytes);
    CompiledKernel kernel;
    kernel.general = reader.readText();
    kernel.tuned = reader.readText();
    kernel.tunedIf.steps = reader.readList<LaunchTest::Step>();
    kernel.tunedIf.alignedSlots = reader.readList<uint32_t>();
    kernel.stores = reader.readList<RegionStores>();
    return kernel;
}

} // namespace kiln::cuda
