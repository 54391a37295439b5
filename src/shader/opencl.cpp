#include "ir/features.h"
#include "shader/dialect.h"

using namespace llvm;

namespace kiln::shader {
namespace {

void defineNumbers(Prelude& prelude, const Target& target) {
    const bool hasDoubles = !(target.lacks & Doubles);
    // A name is a type, and before a bracket a cast, as in GLSL.
    auto defineType = [&](const char* name, const char* type, const char* before = "") {
        prelude.define(name, formatv("{2}typedef {1} {0};\n#define {0}(x) (({1})(x))", name, type, before));
    };
    for (auto [name, type] : {std::pair{"u8", "uchar"},
                              {"u16", "ushort"},
                              {"u32", "uint"},
                              {"i32", "int"},
                              {"u64", "ulong"},
                              {"i64", "long"},
                              {"ptr", "global uchar*"},
                              {"f32", "float"}})
        defineType(name, type);
    // A device without doubles can still copy them.
    defineType("f64", hasDoubles ? "double" : "ulong",
               hasDoubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "");
    prelude.macro("doubleOfBits(x)", hasDoubles ? "as_double(x)" : "(x)");
    prelude.macro("bitsOfDouble(x)", "as_ulong(x)");
    prelude.macro("floatOfBits(x)", "as_float(x)");
    prelude.macro("bitsOfFloat(x)", "as_uint(x)");

    prelude.macro("narrowed", "f32");
    prelude.macro("nullPointer", "ptr(0ul)");
    prelude.macro("precise", "");
    prelude.macro("routine", "static __attribute__((always_inline))");
    prelude.macro("both(a, b)", "((a) & (b))");
    prelude.macro("either(a, b)", "((a) | (b))");
    prelude.macro("choose(c, a, b)", "((c) ? (a) : (b))");
    prelude.macro("countOnes", "popcount");
    prelude.macro("leadingZeros", "clz");
    prelude.macro("highProduct", "mul_hi");
    prelude.macro("isNaN(x)", "((x) != (x))");
    prelude.macro("fma32", "fma");
    prelude.macro("fma64", "fma");
}

void defineMemory(Prelude& prelude) {
    for (StringRef type : {"u8", "u16", "u32", "u64", "i32", "i64", "f32", "f64"}) {
        // .NET lets the same bytes be read as any type.
        prelude.define("any_" + type, formatv("typedef {0} __attribute__((may_alias)) any_{0};", type));
        for (auto [name, qualifier] :
             {std::pair{"fixed", "const "}, {"plain", ""}, {"coherent", ""}, {"volatile", "volatile "}})
            prelude.macro(formatv("{0}_{1}(p)", name, type), formatv("(*({0}global any_{1}*)(p))", qualifier, type));
    }
    for (auto [name, own] : {std::pair{"Add", "add"},
                             {"And", "and"},
                             {"Or", "or"},
                             {"Xor", "xor"},
                             {"Min", "min"},
                             {"Max", "max"},
                             {"Exchange", "xchg"},
                             {"CompSwap", "cmpxchg"}}) {
        const char* operands = StringRef(own) == "cmpxchg" ? "a, b" : "a";
        prelude.macro(formatv("atomic{0}32(at, {1})", name, operands), formatv("atomic_{0}(&at, {1})", own, operands));
        prelude.define(formatv("atomic{0}64", name),
                       formatv("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                               "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
                               "#define atomic{0}64(at, {2}) atom_{1}(&at, {2})",
                               name, own, operands));
    }
    prelude.define("fence", R"(#if __OPENCL_C_VERSION__ == 200 || \
    (defined __opencl_c_atomic_scope_device && defined __opencl_c_atomic_order_seq_cst)
#define fence() \
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#else
#define fence() mem_fence(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)
#endif)");
}

void defineGroups(Prelude& prelude) {
    prelude.macro("threadIndex(axis)", "u32(get_global_id(axis))");
    prelude.macro("threadCount(axis)", "u32(get_global_size(axis))");
    prelude.macro("localIndex(axis)", "u32(get_local_id(axis))");
    prelude.macro("groupIndex(axis)", "u32(get_group_id(axis))");
    prelude.macro("groupEnd(axis)", "u32((get_group_id(axis) + 1) * get_local_size(axis))");
    prelude.macro("groupBarrier()", "barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)");
}

std::string kernelHead(const Printed& kernel) {
    const auto [x, y, z] = kernel.group.size;
    std::string text =
        kernel.group ? formatv("__attribute__((reqd_work_group_size({0}, {1}, {2})))\n", x, y, z).str() : "";
    text += formatv("kernel void {0}(u64 w0", entryName);
    for (unsigned word = 1; word < kernel.passed.words; word++)
        text += ", u64 w" + std::to_string(word);
    if (!kernel.group.launchSharedBytes.empty())
        text += ", local u64* sharedBlock";
    text += ") {\n";
    for (const Array& array : kernel.arrays) {
        if (array.bytes)
            text += formatv("  {0}u{1} {2}[{3}];\n", array.isShared ? "local " : "", 8 * array.unit, array.name,
                            divideCeil(array.bytes, array.unit));
        else
            text += formatv("  local u{0}* {1} = (local u{0}*)sharedBlock;\n", 8 * array.unit, array.name);
    }
    return text;
}

} // namespace

std::string writeOpenCl(const Printed& kernel, const Target& target) {
    Prelude prelude;
    defineNumbers(prelude, target);
    defineMemory(prelude);
    defineGroups(prelude);
    const std::string code = "\n" + kernel.callees + kernelHead(kernel) + kernel.body + "}\n";
    return "#pragma OPENCL FP_CONTRACT OFF\n" + prelude.neededBy(code) + code;
}

} // namespace kiln::shader
