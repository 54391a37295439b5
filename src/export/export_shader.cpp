#include "export/c_text.h"
#include "export/export.h"
#include "shader/shader.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr const char* launcherText = R"(
/* The kernel's name in OpenCL. In SPIR-V it is main. */
#define @NAME@_entry "@ENTRY@"

/* Tables that must be copied to the device's memory, at a multiple of 16, unless they have no bytes. */
enum { @NAME@_constant_bytes = @CONSTANT_BYTES@ };
static const unsigned char @NAME@_constants[] = {@CONSTANTS@0};

/* Run a thread for each item, in groups of any shape; more threads do no harm. SPIR-V takes the shape from the
   specialisation constants 0, 1 and 2.
   @PASSING@ */
enum { @NAME@_word_count = @WORDS@, @NAME@_is_indirect = @INDIRECT@ };
typedef struct @NAME@_launch {
    uint64_t words[@NAME@_word_count];
} @NAME@_launch;

/* All pointers but the first two are the device's: buffer addresses in Vulkan, shared virtual memory in OpenCL.
   Returns 0, or -1 for a negative extent. */
static inline int @NAME@_prepare(@NAME@_launch* launch, const @NAME@_arguments* arguments, @EXTENTS@,
                                 @NAME@_fault* fault, const void* constants) {
    const int64_t extent[3] = {@WIDTH@, @HEIGHT@, @DEPTH@};
    uint64_t known[@FIRST_SLOT@ + @SLOTS@] = {0}, bytes[@REGIONS@];
    for (int axis = 0; axis < 3; axis++) {
        if (extent[axis] < 0)
            return -1;
        known[@EXTENT@ + axis] = (uint64_t)extent[axis];
    }
    known[@REPORT@] = (uintptr_t)fault;
    known[@CLAIM@] = (uintptr_t)fault + offsetof(@NAME@_fault, claim);
    known[@TABLES@] = (uintptr_t)constants;
    @NAME@_pack(arguments, known + @FIRST_SLOT@, bytes);
    memset(launch, 0, sizeof *launch);
@COPIES@    return 0;
}
)";

} // namespace

Exported exportShader(std::string_view code, const Signature& signature, StringRef name) {
    using shader::Dispatch;
    auto kernel = shader::CompiledKernel::parse(code);
    const shader::Shader& general = kernel.general;
    std::string copies, constants;
    for (auto [word, offset, bytes] : general.arguments)
        copies += formatv("    memcpy((char*)launch->words + {0}, &known[{1}], {2});\n", offset, word, bytes);
    for (auto [position, byte] : enumerate(arrayRefFromStringRef(kernel.constants)))
        constants += (position % 24 == 0 ? "\n    " : "") + utostr(byte) + ',';

    const size_t words = general.pack({}, std::vector<uint64_t>(signature.slotCount)).size();
    auto wordAt = [](size_t offset) { return utostr(offset / sizeof(uint64_t)); };
    const char* passing =
        general.indirect ? "Copy the words to the device, and pass their address as the one push constant or ulong."
                         : "Pass the words as push constants, or each as a ulong parameter.";
    return {general.source, fillIn(std::string(gpuFaultText) + launcherText, name, signature,
                                   {{"ENTRY", shader::entryName},
                                    {"CONSTANT_BYTES", utostr(kernel.constants.size())},
                                    {"CONSTANTS", constants},
                                    {"PASSING", passing},
                                    {"WORDS", utostr(words)},
                                    {"INDIRECT", utostr(general.indirect)},
                                    {"COPIES", copies},
                                    {"CLAIM", wordAt(offsetof(Dispatch, faultClaim))},
                                    {"REPORT", wordAt(offsetof(Dispatch, faultReport))},
                                    {"EXTENT", wordAt(offsetof(Dispatch, extent))},
                                    {"TABLES", wordAt(offsetof(Dispatch, constants))},
                                    {"FIRST_SLOT", wordAt(sizeof(Dispatch))}})};
}

} // namespace kiln
