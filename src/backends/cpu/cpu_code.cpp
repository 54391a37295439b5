#include "backends/cpu/cpu_code.h"

#include "support/bytes.h"

namespace kiln {

std::string CpuCode::serialize() const {
    ByteWriter writer;
    writer.write(traits);
    writer.writeText(object);
    return writer.bytes();
}

CpuCode CpuCode::parse(std::string_view bytes) {
    ByteReader reader(bytes);
    return {reader.read<CodeTraits>(), std::string(reader.readText())};
}

} // namespace kiln
