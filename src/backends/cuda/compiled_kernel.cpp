#include "backends/cuda/compiled_kernel.h"

#include "support/bytes.h"

namespace kiln::cuda {

std::string CompiledKernel::serialize() const {
    ByteWriter writer;
    for (const Code* code : {&general, &tuned}) {
        writer.writeText(code->ptx);
        writer.write(code->plan);
    }
    writer.writeList(tunedIf.steps);
    writer.writeList(tunedIf.alignedSlots);
    writer.writeList(stores);
    return writer.bytes();
}

CompiledKernel CompiledKernel::parse(std::string_view bytes) {
    ByteReader reader(bytes);
    CompiledKernel kernel;
    for (Code* code : {&kernel.general, &kernel.tuned}) {
        code->ptx = reader.readText();
        code->plan = reader.read<ThreadPlan>();
    }
    kernel.tunedIf.steps = reader.readList<LaunchTest::Step>();
    kernel.tunedIf.alignedSlots = reader.readList<uint32_t>();
    kernel.stores = reader.readList<RegionStores>();
    return kernel;
}

} // namespace kiln::cuda
