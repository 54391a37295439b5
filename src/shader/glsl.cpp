#include "ir/features.h"
#include "shader/dialect.h"
#include "shader/tiles.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln::shader {
namespace {

/// A module asks for a capability only if it uses what an extension adds.
constexpr StringLiteral header = R"(#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_spirv_intrinsics : require
)";

void defineNumbers(Prelude& prelude, const Target& target) {
    for (auto [name, type] : {std::pair{"u8", "uint8_t"},
                              {"u16", "uint16_t"},
                              {"u32", "uint"},
                              {"i32", "int"},
                              {"u64", "uint64_t"},
                              {"i64", "int64_t"},
                              {"ptr", "uint64_t"},
                              {"f32", "float"}})
        prelude.macro(name, type);
    // A device without doubles can still copy them.
    const bool hasDoubles = !(target.lacks & Doubles);
    prelude.macro("f64", hasDoubles ? "double" : "uint64_t");
    prelude.macro("doubleOfBits", hasDoubles ? "uint64BitsToDouble" : "uint64_t");
    prelude.macro("bitsOfDouble", hasDoubles ? "doubleBitsToUint64" : "uint64_t");
    prelude.macro("floatOfBits", "uintBitsToFloat");
    prelude.macro("bitsOfFloat", "floatBitsToUint");

    // Mesa takes a plain conversion to float and back for none.
    prelude.define("narrowed", R"(float narrowed(double x) {
  return uintBitsToFloat(floatBitsToUint(abs(float(x))) | (unpackDouble2x32(x).y & 0x80000000u));
})");
    // Nothing can be stored through a constant.
    prelude.define("nullPointer", "uint64_t nullPointer = 0ul;");
    prelude.macro("routine", "");
    prelude.macro("both(a, b)", "mix(false, b, a)");
    prelude.macro("either(a, b)", "mix(b, true, a)");
    prelude.macro("choose(c, a, b)", "mix(b, a, c)");
    prelude.macro("countOnes(x)", "uint(bitCount(x))");
    prelude.macro("leadingZeros(x)", "uint(31 - findMSB(x))");
    prelude.define("highProduct", R"(uint64_t highProduct(uint64_t a, uint64_t b) {
  uint64_t a0 = uint(a), a1 = a >> 32, b0 = uint(b), b1 = b >> 32;
  uint64_t middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + uint(middle)) >> 32);
})");
    prelude.macro("isNaN", "isnan");
    prelude.macro("fabs", "abs");
    prelude.macro("rint", "roundEven");
    prelude.macro("mad(a, b, c)", "((a) * (b) + (c))");
    for (auto [name, type] : {std::pair{"fma32", "float"}, {"fma64", "double"}})
        prelude.define(name, formatv(target.fmaInstruction
                                         ? R"(spirv_instruction(extensions = ["SPV_KHR_fma"], capabilities = [6030], )"
                                           "id = 4427) {1} {0}({1} a, {1} b, {1} c);"
                                         : "{1} {0}({1} a, {1} b, {1} c) {{ precise {1} r = fma(a, b, c); return r; }",
                                     name, type));
    for (const char* name : {"sin", "cos", "tan", "exp", "log", "log2"})
        prelude.macro(Twine("native_") + name, name);
    prelude.macro("native_log10(x)", "(log2(x) * 0.30102999566f)");
}

void defineMemory(Prelude& prelude, const Target& target) {
    // Lavapipe masks a load only if lanes may have different addresses, so it gets a zero that it cannot see through.
    const char* address = target.isLavapipe ? "(p) + uint64_t(gl_LocalInvocationIndex == ~gl_NumWorkGroups.x)" : "p";
    for (auto [name, qualifier] : {std::pair{"fixed", "readonly restrict"},
                                   {"plain", ""},
                                   {"coherent", "coherent"},
                                   {"volatile", "coherent volatile"}})
        for (StringRef type : {"u8", "u16", "u32", "u64", "i32", "i64", "f32", "f64"}) {
            unsigned bits = 0;
            type.drop_front().getAsInteger(10, bits);
            const std::string place = formatv("{0}_{1}", name, type);
            prelude.define(place, formatv("layout(buffer_reference, buffer_reference_align = {1}) {2} buffer {0}_at "
                                          "{{ {3} value; };\n#define {0}(p) {0}_at({4}).value",
                                          place, bits / 8, qualifier, type, address));
        }
    for (StringRef name : {"Add", "And", "Or", "Xor", "Min", "Max", "Exchange", "CompSwap"})
        for (const char* bits : {"32", "64"})
            prelude.macro("atomic" + name + bits, "atomic" + name);
    prelude.macro("fence", "memoryBarrier");
}

void defineGroups(Prelude& prelude) {
    prelude.macro("threadIndex(axis)", "gl_GlobalInvocationID[axis]");
    prelude.macro("threadCount(axis)", "(gl_NumWorkGroups[axis] * gl_WorkGroupSize[axis])");
    prelude.macro("localIndex(axis)", "gl_LocalInvocationID[axis]");
    prelude.macro("groupIndex(axis)", "gl_WorkGroupID[axis]");
    prelude.macro("groupBarrier()", "groupMemoryBarrier(); barrier()");
    for (auto [name, extension] : {std::pair{"subgroupBarrier", "basic"},
                                   {"subgroupMemoryBarrier", "basic"},
                                   {"gl_SubgroupInvocationID", "basic"},
                                   {"subgroupBallot", "ballot"},
                                   {"subgroupShuffle", "shuffle"}})
        prelude.define(name, Twine("#extension GL_KHR_shader_subgroup_") + extension + " : require");
    prelude.macro("subgroupLane()", "gl_SubgroupInvocationID");
    prelude.macro("ballotWord(vote, word)", "subgroupBallot(vote)[word]");
}

void defineMatrices(Prelude& prelude) {
    // glslang wants the second for any array of 64-bit words, and asks for no capability on its account.
    prelude.define("coopmat", R"(#extension GL_KHR_cooperative_matrix : require
#extension GL_EXT_shader_64bit_indexing : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require)");
    prelude.macro("loadFactor(matrix, array, start, stride)",
                  "coopMatLoad(matrix, array, start, stride, gl_CooperativeMatrixLayoutRowMajor)");
    prelude.define("Places",
                   "layout(buffer_reference, buffer_reference_align = 16) readonly buffer Places { float at[]; };");
    prelude.macro("loadPlaces(matrix, p, stride)", "loadFactor(matrix, Places(p).at, 0u, stride)");
}

/// SPIR-V's DenormPreserve, SignedZeroInfNanPreserve and RoundingModeRTE.
std::string floatModes(const FloatSupport& support, unsigned bits) {
    std::string modes;
    for (auto [isOffered, mode] :
         {std::pair{support.subnormals, 4459}, {support.specialValues, 4461}, {support.roundsToNearest, 4462}})
        if (isOffered)
            modes += formatv("spirv_execution_mode(capabilities = [{0}], {1}, {2});\n", mode + 5, mode, bits);
    return modes;
}

std::string declarations(const Printed& kernel) {
    const auto [x, y, z] = kernel.group.size;
    std::string text =
        kernel.group
            ? formatv("layout(local_size_x = {0}, local_size_y = {1}, local_size_z = {2}) in;\n", x, y, z).str()
            : "layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;\n";
    text += "layout(push_constant) uniform Arguments {";
    for (unsigned word = 0; word < kernel.passed.words; word++)
        text += formatv(" u64 w{0};", word);
    for (unsigned half = 0; half < kernel.passed.halves; half++)
        text += formatv(" u32 h{0};", half);
    text += " };\n";
    if (!kernel.group.launchSharedBytes.empty())
        text += "layout(constant_id = 3) const uint sharedBytes = 16;\n";
    for (const Array& array : kernel.arrays)
        text += formatv("{0}u{1} {2}[{3}];\n", array.isShared ? "shared " : "", 8 * array.unit, array.name,
                        array.bytes ? utostr(divideCeil(array.bytes, array.unit))
                                    : formatv("(sharedBytes + {0} - 1) / {0}", array.unit).str());
    return text;
}

} // namespace

std::string writeGlsl(const Printed& kernel, const Target& target) {
    Prelude prelude;
    defineNumbers(prelude, target);
    defineMemory(prelude, target);
    defineGroups(prelude);
    defineMatrices(prelude);
    const std::string tile = kernel.body.find("loadPlaces(") != std::string::npos ? declareTile(target) : "";
    const std::string code =
        declarations(kernel) + "\n" + kernel.callees + "void main() {\n" + tile + kernel.body + "}\n";
    const bool usesDoubles = !(target.lacks & Doubles) && code.find("f64") != std::string::npos;
    return header.str() + prelude.neededBy(code) + floatModes(target.floats, 32) +
           (usesDoubles ? floatModes(target.doubles, 64) : "") + code;
}

} // namespace kiln::shader
