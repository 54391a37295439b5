using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Overrides;

namespace Kiln.Precompiled;

/// <summary>
/// A kernel that was compiled at build time, with all that a launch would otherwise ask of reflection.
/// </summary>
/// <remarks>
/// The code that <c>kiln compile</c> generates fills one by calling these methods. It names each type and field by a
/// token, and so the trimmer keeps just those.
/// </remarks>
internal sealed unsafe class KernelImage
{
    public const string LambdaWarning =
        "Kiln compiles lambdas, queries and algorithms from their IL at run time, which NativeAOT removes and " +
        "trimming may. Write the kernel as a struct that implements Kiln.IKernel and pass that to For: it is then " +
        "compiled when you build.";

    private readonly Handles handles = new();
    private readonly List<object> classes = [];
    private readonly Dictionary<ulong, FaultSite> sites = [];
    private NativeBytes code;

    /// <summary>Whether struct kernels come from the build. Kiln.Compute.targets sets it.</summary>
    [FeatureSwitchDefinition("Kiln.Precompiled")]
    public static bool IsOn => Switch.IsOn;

    /// <summary>Stands in for a field that NativeAOT lacks. No object has it.</summary>
    public static FieldInfo AbsentField => typeof(Absent).GetField(nameof(Absent.Field))!;

    public static ConcurrentDictionary<FieldInfo, int> Offsets { get; } = [];

    public static ConcurrentDictionary<FieldInfo, Fields.StaticAddress> Statics { get; } = [];

    public static FieldInfo Static(RuntimeFieldHandle token, RuntimeTypeHandle owner, Fields.StaticAddress address)
    {
        FieldInfo field = FieldInfo.GetFieldFromHandle(token, owner);
        Statics[field] = address;
        return field;
    }

    /// <param name="token">The field.</param>
    /// <param name="owner">The type that declares it.</param>
    /// <param name="accessor">What <see cref="Fields.EmitAccessor"/> wrote.</param>
    /// <param name="expected">For a struct's field, the offset that is part of the kernel's code.</param>
    public static FieldInfo Field(
        RuntimeFieldHandle token, RuntimeTypeHandle owner, Func<nint, nint> accessor, int expected)
    {
        FieldInfo field = FieldInfo.GetFieldFromHandle(token, owner);
        int offset = Offsets[field] = Fields.OffsetBy(accessor, field.DeclaringType!);
        if (field.DeclaringType!.IsValueType && offset != expected)
            throw LayoutChanged(field.DeclaringType);
        return field;
    }

    public static Type Struct(RuntimeTypeHandle token, int expectedBytes)
    {
        Type type = Type.GetTypeFromHandle(token)!;
        return RuntimeHelpers.SizeOf(token) == expectedBytes ? type : throw LayoutChanged(type);
    }

    public static void RequireInvariantCulture()
    {
        if (!CultureOverrides.Apply)
        {
            throw new KernelCompileException(
                "This kernel compares or cases text, which it can do only in the invariant globalization mode.\n" +
                "  Set InvariantGlobalization in the project.");
        }
    }

    public void AddHandle(int handle, object? value) => handles.Restore(handle, value);

    public void AddClass(object known) => classes.Add(known);

    public void AddSite(int number, SiteKind kind, string trace, HostThrow.Rest? rest) =>
        sites[(ulong)number] = new FaultSite(kind, trace, rest);

    public void SetCode(byte* data, int bytes) => code = new NativeBytes { Data = data, Size = bytes };

    public Kernel Load(Device device, in Extent extent)
    {
        NativeRequest request = Kernel.RequestOf(device.Options, extent);
        nint handle;
        Native.Check(Native.LoadKernel(device.Handle, &request, code, &handle));
        var kernel = new Kernel(device, extent, handle, handles, [.. classes]);
        FaultSite.Restore(kernel, sites);
        return kernel;
    }

    private static KernelCompileException LayoutChanged(Type type) => new(
        $"This runtime lays {type} out otherwise than the one on which the kernel was compiled. " +
        "Give it an explicit layout, or make it a class.");

    private abstract class Absent
    {
        public object? Field = null;
    }

    /// <summary>Apart, so that asking does not make the tables above.</summary>
    private static class Switch
    {
        public static readonly bool IsOn = AppContext.TryGetSwitch("Kiln.Precompiled", out bool isOn) && isOn;
    }
}
