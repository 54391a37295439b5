#include "backends/cuda/compiled_kernel.h"
#include "backends/cuda/entry_layout.h"
#include "export/c_text.h"
#include "export/export.h"
#include "support/error.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln {
namespace {

constexpr const char* launcherText = R"(
/* The name to give cuModuleGetFunction. */
#define @NAME@_entry "@ENTRY@"

/* What to give cuLaunchKernel. `parameters` points into `words`, so do not copy this. */
typedef struct @NAME@_launch {
    unsigned grid[3], block[3];
    void* parameters[@FIRST_SLOT@ + @SLOTS@];
    uint64_t words[@FIRST_SLOT@ + @SLOTS@];
} @NAME@_launch;

/* The pointers in `arguments`, and `fault`, are the device's. Returns 0, or -1 if no grid has that extent. */
static inline int @NAME@_prepare(@NAME@_launch* launch, const @NAME@_arguments* arguments, @EXTENTS@,
                                 @NAME@_fault* fault) {
    const int64_t extent[3] = {@WIDTH@, @HEIGHT@, @DEPTH@}, block[3] = {@BLOCK@, 1};
    uint64_t bytes[@REGIONS@];
    memset(launch, 0, sizeof *launch);
    for (int axis = 0; axis < 3; axis++) {
        const int64_t blocks = (extent[axis] - 1) / block[axis] + 1;
        if (extent[axis] < 1 || blocks > (axis == 0 ? INT32_MAX : UINT16_MAX))
            return -1;
        launch->grid[axis] = (unsigned)blocks;
        launch->block[axis] = (unsigned)block[axis];
        launch->words[@EXTENT@ + axis] = (uint64_t)extent[axis];
    }
    launch->words[@STRIDE@] = (uint64_t)launch->grid[@LAST_AXIS@] * launch->block[@LAST_AXIS@];
    launch->words[@REPORT@] = (uintptr_t)fault;
    launch->words[@CLAIM@] = (uintptr_t)fault + offsetof(@NAME@_fault, claim);
    @NAME@_pack(arguments, launch->words + @FIRST_SLOT@, bytes);
    for (int word = 0; word < @FIRST_SLOT@ + @SLOTS@; word++)
        launch->parameters[word] = &launch->words[word];
    return 0;
}
)";

} // namespace

Exported exportPtx(std::string_view code, const Signature& signature, StringRef name) {
    using namespace cuda;
    if (signature.slotCount > directSlots)
        throw CompileError(formatv("An exported kernel has at most {0} arguments on CUDA.", directSlots));
    Code general = CompiledKernel::parse(code).general;
    return {std::move(general.ptx), fillIn(std::string(gpuFaultText) + launcherText, name, signature,
                                           {{"ENTRY", entryName},
                                            {"BLOCK", signature.rank == 1 ? "128, 1" : "32, 4"},
                                            {"LAST_AXIS", utostr(signature.rank - 1)},
                                            {"CLAIM", utostr(FaultClaim)},
                                            {"REPORT", utostr(FaultReportAddress)},
                                            {"EXTENT", utostr(Extent)},
                                            {"STRIDE", utostr(ItemStride)},
                                            {"FIRST_SLOT", utostr(FirstSlot)}})};
}

} // namespace kiln
