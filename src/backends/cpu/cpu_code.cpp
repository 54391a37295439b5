#include "backends/cpu/cpu_code.h"

#include "support/bytes.h"

namespace kiln {

std::string CpuCode::serialize() const {
    ByteWriter writer;
    writer.write(traits);
    writer.writeText(object);
    writer.writeList(usefulSlots);
    writer.writeText(source);
    writer.write(uint32_t{options.fastMath});
    writer.write(options.vectorWidth);
    return writer.bytes();
}

CpuCode CpuCode::parse(std::string_view bytes) {
    ByteReader reader(bytes);
    return {reader.read<CodeTraits>(),
            std::string(reader.readText()),
            reader.readList<UsefulSlot>(),
            std::string(reader.readText()),
            {.fastMath = reader.read<uint32_t>() != 0, .vectorWidth = reader.read<uint32_t>()}};
}

} // namespace kiln
