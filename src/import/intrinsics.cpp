#include "import/intrinsics.h"

namespace kiln::import {
namespace {

/// Kernels are scalar code that Kiln vectorises itself, so libraries must take their portable paths.
Expansion expandHardwareTest(const IntrinsicCall& call) {
    const std::string& owner = call.method.owner->name;
    bool isProcessor = forbiddenBecause(call.method) == Reason::HardwareIntrinsic;
    if (isProcessor && call.is("get_IsSupported"))
        return call.emit.boolean(false);
    if (!call.is("get_IsHardwareAccelerated") ||
        !(owner.starts_with("System.Runtime.Intrinsics.") || owner == "System.Numerics.Vector"))
        return std::nullopt;
    // A user's two paths may round differently, so that code takes the one that it takes on the CLR.
    return call.emit.boolean(!call.emit.method.owner->has(clr::Type::Library) &&
                             call.emit.clr.evaluateFlag(call.method));
}

using Family = Expansion (*)(const IntrinsicCall&);

constexpr std::pair<std::string_view, Family> families[] = {
    {"System.Math", expandMath},
    {"System.MathF", expandMath},
    {"System.Double", expandMath},
    {"System.Single", expandMath},
    {"System.Numerics.BitOperations", expandBitOperations},
    {"System.Runtime.CompilerServices.Unsafe", expandUnsafe},
    {"System.Buffer", expandBlockOperations},
    {"System.SpanHelpers", expandBlockOperations},
    {"System.Threading.Interlocked", expandAtomics},
    {"System.Threading.Volatile", expandAtomics},
    {"System.Array", expandArray},
    {"System.Runtime.InteropServices.MemoryMarshal", expandArray},
    {"System.String", expandString},
    {"System.Span`1", expandSpan},
    {"System.ReadOnlySpan`1", expandSpan},
    {"Kiln.DeviceMemory", expandDeviceMemory},
    {"System.Type", expandType},
    {"System.Runtime.CompilerServices.RuntimeHelpers", expandRuntimeHelpers},
    {"System.Activator", expandRuntimeHelpers},
    {"System.Object", expandObject},
    {"System.Enum", expandObject},
    {"System.GC", expandObject},
    {"System.Collections.Generic.Comparer`1", expandComparer},
    {"System.Collections.Generic.EqualityComparer`1", expandComparer},
};

} // namespace

Expansion expandIntrinsic(const IntrinsicCall& call) {
    const clr::Type& owner = *call.method.owner;
    if (owner.kind == clr::TypeKind::Array)
        return expandArrayAccessor(call);
    if (!owner.has(clr::Type::Library))
        return std::nullopt;
    for (auto [name, expand] : families)
        if (owner.name == name)
            return expand(call);
    return expandHardwareTest(call);
}

} // namespace kiln::import
