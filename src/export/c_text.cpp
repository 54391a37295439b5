#include "export/c_text.h"

#include "gpu/fault_record.h"
#include "ir/intrinsics.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln {

static_assert(offsetof(FaultReport, fault) == 2 * sizeof(uint64_t));

const char* const gpuFaultText = R"(
/* Lies in the device's memory, and is all zero before the launch. If an item throws, `failed` becomes 1. */
typedef struct @NAME@_fault {
    uint32_t failed;
    uint64_t tag;
@FAULT@
    uint32_t claim;
} @NAME@_fault;
)";

std::string fillIn(StringRef text, StringRef name, const Signature& signature, Substitutions more) {
    const std::string index = signature.longIndex ? "int64_t" : "int32_t";
    const std::array<std::string, 3> axes = {signature.rank == 1 ? "count" : "width", "height", "depth"};
    SmallVector<std::string> extents;
    for (auto [axis, key] : enumerate(std::array{"WIDTH", "HEIGHT", "DEPTH"})) {
        more[key] = axis < signature.rank ? axes[axis] : "1";
        if (axis < signature.rank)
            extents.push_back(index + ' ' + axes[axis]);
    }
    more.insert({
        {"NAME", name.str()},
        {"INDEX", index},
        {"EXTENTS", join(extents, ", ")},
        {"SLOTS", utostr(std::max(signature.slotCount, 1U))},
        {"REGIONS", utostr(std::max<size_t>(signature.regions.size(), 1))},
        {"FAULT", formatv("    int64_t index[3];\n    uint64_t site;\n    uint64_t words[{0}];", maxFaultWords)},
    });

    std::string result;
    for (auto [position, part] : enumerate(to_vector(split(text, '@'))))
        result += position % 2 == 0 ? part.str() : more.at(part.str());
    return result;
}

} // namespace kiln
