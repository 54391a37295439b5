#include "import/intrinsics.h"

#include "import/calls.h"
#include "import/intrinsics_queries.h"
#include "import/intrinsics_tiles.h"

namespace kiln::import {
namespace {

/// `shufps`: two lanes of the first vector and two of the second, each chosen by two bits.
Expansion shuffle(const IntrinsicCall& call) {
    Emitter& emit = call.emit;
    llvm::IRBuilder<>& ir = emit.ir;
    llvm::Value* result = emit.temporary(call.method.result->size);
    for (unsigned lane = 0; lane < 4; lane++) {
        llvm::Value* chosen = ir.CreateAnd(ir.CreateLShr(call.value(2), 2 * lane), 3);
        llvm::Value* source = ir.CreateGEP(ir.getFloatTy(), call.pointer(lane / 2), chosen);
        ir.CreateStore(ir.CreateLoad(ir.getFloatTy(), source), emit.offsetBy(result, 4 * lane));
    }
    return call.returning(result);
}

/// Kernels are scalar code that Kiln vectorises itself, so libraries must take their portable paths.
Expansion expandHardwareTest(const IntrinsicCall& call) {
    const std::string& owner = call.method.owner->name;
    // The two paths of Matrix4x4.Invert round differently, and that for SSE needs only a shuffle.
    const clr::Method& caller = call.emit.method;
    if (owner == "System.Runtime.Intrinsics.X86.Sse" && caller.owner->is("System.Numerics.Matrix4x4+Impl") &&
        caller.name.find("Invert") != std::string::npos)
        return call.is("Shuffle")           ? shuffle(call)
               : call.is("get_IsSupported") ? Expansion(call.emit.boolean(call.emit.clr.evaluateFlag(call.method)))
                                            : std::nullopt;
    bool isProcessor = forbiddenBecause(call.method) == Reason::HardwareIntrinsic;
    // A switch for trimmed programs, which would otherwise bring in both families of LINQ's iterators.
    if (owner == "System.Linq.Enumerable" && call.is("get_IsSizeOptimized"))
        return call.emit.boolean(call.emit.clr.evaluateFlag(call.method));
    if (owner == "System.Globalization.GlobalizationMode" && call.is("get_Invariant"))
        return call.emit.boolean(call.emit.clr.evaluateFlag(call.method));
    if (isProcessor && call.is("get_IsSupported"))
        return call.emit.boolean(false);
    if (!call.is("get_IsHardwareAccelerated") ||
        !(owner.starts_with("System.Runtime.Intrinsics.") || owner == "System.Numerics.Vector"))
        return std::nullopt;
    // A user's two paths may round differently, so that code takes the one that it takes on the CLR.
    return call.emit.boolean(!call.emit.method.owner->has(clr::Type::Library) &&
                             call.emit.clr.evaluateFlag(call.method));
}

/// Calls the C# in dotnet/Kiln/Overrides that stands in for the method, if there is any.
Expansion expandOverride(const IntrinsicCall& call) {
    const clr::Type* first = call.operands.empty() ? nullptr : call.operands[0].type;
    const clr::Method* replacement = call.emit.clr.overrideOf(call.method, first);
    if (!replacement)
        return std::nullopt;
    // One for arrays takes them all to have the first one's elements.
    for (auto [operand, parameter] : llvm::zip(call.operands, replacement->parameters))
        if (parameter->kind == clr::TypeKind::Array && operand.type != parameter &&
            (call.method.owner->is("System.Array") || call.method.owner->is("System.Buffer")))
            return std::nullopt;
    return import::call(call.emit, *replacement, call.operands, false);
}

/// An iterator is reused only by the thread that made it. So one that the kernel makes is, and a captured one never.
Expansion expandThreadId(const IntrinsicCall& call) {
    const std::string& caller = call.emit.method.name;
    bool isForIterator =
        caller == ".ctor" || caller.ends_with("GetEnumerator") || call.emit.method.owner->has(clr::Type::Library);
    return call.is("get_CurrentManagedThreadId") && isForIterator
               ? Expansion(Operand::number(call.emit.ir.getInt32(-1)))
               : std::nullopt;
}

/// A lane's other operations are too many to ask about.
Expansion expandCopySign(const IntrinsicCall& call) {
    return call.is("CopySign") ? expandOverride(call) : std::nullopt;
}

Expansion expandProcessWidth(const IntrinsicCall& call) {
    return call.is("get_Is64BitProcess") ? Expansion(call.emit.boolean(true)) : std::nullopt;
}

using Family = Expansion (*)(const IntrinsicCall&);

constexpr std::pair<std::string_view, Family> families[] = {
    {"System.Math", expandMath},
    {"System.MathF", expandMath},
    {"System.Double", expandMath},
    {"System.Single", expandMath},
    {"System.Half", expandHalf},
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
    {"Kiln.Queries.ElementIndex", expandElementIndex},
    {"Kiln.Queries.Relaxed", expandRelaxed},
    {"Kiln.Target", expandTarget},
    {"Kiln.Ptx", expandPtx},
    {"Kiln.CooperativeMatrices", expandCooperativeMatrices},
    {"Kiln.Atomic", expandKilnAtomic},
    {"Kiln.Columns.ColumnAccess`1", expandColumnAccess},
    {"Kiln.Groups.GroupPrimitives", expandGroup},
    {"System.Type", expandType},
    {"System.Runtime.CompilerServices.RuntimeHelpers", expandRuntimeHelpers},
    {"Kiln.Overrides.RuntimeOverrides", expandRuntimeHelpers},
    {"System.Runtime.CompilerServices.RuntimeHelpers", expandHashCode},
    {"System.RuntimeType", expandHashCode},
    {"System.Object", expandObject},
    {"System.Enum", expandObject},
    {"System.Exception", expandObject},
    {"System.GC", expandObject},
    {"System.Environment", expandThreadId},
    {"System.Environment", expandProcessWidth},
    {"Kiln.Overrides.ArrayOverrides", expandArray},
    {"System.Array", expandOverride},
    {"System.Activator", expandOverride},
    {"System.Buffer", expandOverride},
    {"System.Diagnostics.Debug", expandOverride},
    {"System.Enum", expandOverride},
    {"System.Globalization.CultureInfo", expandOverride},
    {"System.Globalization.OrdinalCasing", expandOverride},
    {"System.Globalization.TextInfo", expandOverride},
    {"System.GC", expandOverride},
    {"System.Runtime.Intrinsics.Scalar`1", expandCopySign},
    {"System.Runtime.CompilerServices.RuntimeHelpers", expandOverride},
    {"System.Buffers.SharedArrayPool`1", expandOverride},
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
            if (Expansion result = expand(call))
                return result;
    return expandHardwareTest(call);
}

} // namespace kiln::import
