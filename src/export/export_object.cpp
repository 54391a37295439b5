#include "backends/cpu/cpu_code.h"
#include "backends/cpu/math_library.h"
#include "export/c_text.h"
#include "export/export.h"
#include "simd/vectorize.h"
#include "support/llvm_errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ObjCopy/CommonConfig.h>
#include <llvm/ObjCopy/ELF/ELFConfig.h>
#include <llvm/ObjCopy/ELF/ELFObjcopy.h>
#include <llvm/Object/ELFObjectFile.h>

#include <deque>

using namespace llvm;

namespace kiln {
namespace {

static_assert(offsetof(kiln_launch, regions) == 4 * sizeof(uint64_t) && sizeof(kiln_region) == 3 * sizeof(uint64_t));

constexpr const char* launcherText = R"(
typedef struct @NAME@_fault {
@FAULT@
} @NAME@_fault;

/* Link the object file@LIBRARIES@. */
@FALLBACKS@
typedef struct @NAME@_launch {
    int64_t extent[3];
    const uint64_t* slots;
    const uint64_t* regions;
} @NAME@_launch;
typedef bool @NAME@_row(const @NAME@_launch*, int64_t begin, int64_t end, int64_t y, int64_t z, @NAME@_fault*, void*);
@NAME@_row @NAME@_kiln_general_row, @NAME@_kiln_interior_row;
bool @NAME@_kiln_guard(const uint64_t* slots, const int64_t* box);

/* Runs whole gangs through the code without checks where its guard allows, if need be apart from the row's ends. */
static inline bool @NAME@_run_row(const @NAME@_launch* launch, int64_t begin, int64_t end, int64_t y, int64_t z,
                                  @NAME@_fault* fault, void* scratch) {
    for (int64_t margin = 0; margin <= @GANG@; margin += @GANG@) {
        const int64_t from = begin + margin, to = from + (end - from - margin) / @GANG@ * @GANG@;
        const int64_t box[6] = {from, y, z, to - 1, y, z};
        if (from < to && @NAME@_kiln_guard(launch->slots, box))
            return (begin == from || @NAME@_kiln_general_row(launch, begin, from, y, z, fault, scratch)) &&
                   @NAME@_kiln_interior_row(launch, from, to, y, z, fault, scratch) &&
                   (to == end || @NAME@_kiln_general_row(launch, to, end, y, z, fault, scratch));
    }
    return begin >= end || @NAME@_kiln_general_row(launch, begin, end, y, z, fault, scratch);
}

/* Runs the items whose last index is from `first` up to `end`, on this thread. Other threads may run other parts.
   Returns 0, or 1 if an item threw and filled `fault`, or -1 for a bad range or a lack of memory. */
static inline int @NAME@_run_part(const @NAME@_arguments* arguments, @EXTENTS@, @INDEX@ first, @INDEX@ end,
                                  @NAME@_fault* fault) {
    uint64_t slots[@SLOTS@] = {0}, bytes[@REGIONS@] = {0}, regions[3 * @REGIONS@] = {0};
    int64_t from[3] = {0, 0, 0}, to[3] = {@WIDTH@, @HEIGHT@, @DEPTH@};
    const @NAME@_launch launch = {{@WIDTH@, @HEIGHT@, @DEPTH@}, slots, regions};
    if (to[0] < 0 || to[1] < 0 || first < 0 || end < first || end > to[@LAST_AXIS@])
        return -1;
    from[@LAST_AXIS@] = first;
    to[@LAST_AXIS@] = end;
    @NAME@_pack(arguments, slots, bytes);
    for (int region = 0; region < @REGIONS@; region++)
        regions[3 * region + 1] = bytes[region];

    const size_t scratch_bytes = @SCRATCH@;
    void* scratch = scratch_bytes ? aligned_alloc(@ALIGNMENT@, scratch_bytes) : NULL;
    if (scratch_bytes && !scratch)
        return -1;
    bool passed = true;
    for (int64_t z = from[2]; passed && z < to[2]; z++)
        for (int64_t y = from[1]; passed && y < to[1]; y++)
            passed = @NAME@_run_row(&launch, from[0], to[0], y, z, fault, scratch);
    free(scratch);
    return passed ? 0 : 1;
}

/* Runs all items on this thread. */
static inline int @NAME@_run(const @NAME@_arguments* arguments, @EXTENTS@, @NAME@_fault* fault) {
    const @INDEX@ extent[3] = {@WIDTH@, @HEIGHT@, @DEPTH@};
    return @NAME@_run_part(arguments, @FORWARDED@, 0, extent[@LAST_AXIS@], fault);
}
)";

/// What findMathFunction gives under that name. Weak, as each kernel's header may define it.
std::string defineFallback(StringRef symbol) {
    const StringRef function = symbol.drop_front(fallbackPrefix.size());
    const bool isBinary = function == "pow" || function == "fmod";
    return formatv("__attribute__((weak)) double {0}(double x{2}) {{ return (double){1}l(x{3}); }\n", symbol, function,
                   isBinary ? ", double y" : "", isBinary ? ", y" : "");
}

} // namespace

Exported exportObject(std::string_view code, const Signature& signature, StringRef name) {
    const CpuCode compiled = CpuCode::parse(code);
    const auto file = valueOrThrow(object::ObjectFile::createELFObjectFile({compiled.object, name}));

    objcopy::CommonConfig renaming;
    std::deque<std::string> newNames;
    std::string fallbacks;
    bool usesSleef = false;
    for (const object::SymbolRef& symbol : file->symbols()) {
        const uint32_t flags = valueOrThrow(symbol.getFlags());
        const StringRef old = valueOrThrow(symbol.getName());
        if (old.starts_with(fallbackPrefix))
            fallbacks += defineFallback(old);
        else if (flags & object::SymbolRef::SF_Undefined)
            usesSleef |= old.starts_with(sleefPrefix);
        else if (flags & object::SymbolRef::SF_Global)
            renaming.SymbolsToRename[old] = newNames.emplace_back((name + "_" + old).str());
    }

    Exported result;
    raw_string_ostream stream(result.code);
    throwIfFailed(objcopy::elf::executeObjcopyOnBinary(renaming, {}, cast<object::ELFObjectFileBase>(*file), stream));
    const std::array<const char*, 3> forwarded = {"count", "width, height", "width, height, depth"};
    result.launcher = fillIn(launcherText, name, signature,
                             {{"LIBRARIES", usesSleef ? ", SLEEF (-lsleef) and -lm" : " and -lm"},
                              {"FALLBACKS", fallbacks},
                              {"GANG", utostr(compiled.traits.gangSize)},
                              {"LAST_AXIS", utostr(signature.rank - 1)},
                              {"FORWARDED", forwarded[signature.rank - 1]},
                              {"SCRATCH", utostr(alignTo(compiled.traits.scratchBytes, scratchAlignment))},
                              {"ALIGNMENT", utostr(scratchAlignment)}});
    return result;
}

} // namespace kiln
