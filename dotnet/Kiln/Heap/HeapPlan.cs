using System.Collections.Concurrent;
using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Interop;

namespace Kiln.Heap;

/// <summary>What one kernel reaches through its heap, and the classes that it knows. See src/captures/plan.h.</summary>
internal sealed unsafe class HeapPlan
{
    private const int RecentBits = 7;

    private readonly Dictionary<Type, Use> elements = [];
    private readonly IReadOnlyList<object> known;
    private readonly ConcurrentDictionary<object, ClassLayout> layouts = [];
    private readonly ConcurrentDictionary<(Type, MethodInfo?), ClassLayout> delegates = [];
    private Recent recent;

    public HeapPlan(NativeBytes encoded, Handles handles, IReadOnlyList<object> known, bool runsOnHost)
    {
        (Handles, this.known, RunsOnHost) = (handles, known, runsOnHost);
        ((Span<ClassLayout>)recent).Fill(ClassLayout.None);
        foreach ((int handle, int offset, Use use) in encoded.ReadList<Member>())
        {
            FieldInfo field = handles.Field(handle);
            if (!field.IsStatic)
            {
                HotReload.RequireInPlace(field);
                Fields.Add(new Field(field, offset, use));
                continue;
            }
            var parts = new Parts();
            parts.Add(field.FieldType, 0, offset, use, runsOnHost);
            Statics.Add(new Static(field, use, Clr.Fields.AddressOf(field), parts));
            ImageStart = Math.Max(ImageStart, (int)HeapFormat.Aligned(parts.End));
        }
        foreach ((int handle, _, Use use) in encoded.ReadList<Member>())
            elements[handles.Type(handle)] = use;
        OpenTypes = Array.ConvertAll(encoded.ReadList<int>().ToArray(), handles.Type);
        NeedsHashCodes = encoded.ReadInt() != 0;
    }

    public Handles Handles { get; }

    /// <summary>Whether the kernel can address the CLR's own memory.</summary>
    public bool RunsOnHost { get; }

    /// <summary>Whether each object's identity word must be its hash code.</summary>
    public bool NeedsHashCodes { get; }

    /// <summary>The types whose subclasses the kernel must know.</summary>
    public Type[] OpenTypes { get; }

    public IEnumerable<Type> ElementTypes => elements.Keys;

    public List<Field> Fields { get; } = [];

    public List<Static> Statics { get; } = [];

    /// <summary>Where the statics end.</summary>
    public int ImageStart { get; } = HeapFormat.Statics;

    /// <summary>Whether the kernel addresses some static where the CLR has it.</summary>
    public bool HasStaticsInPlace => RunsOnHost && Statics.Exists(item => item.Parts.Indirect.Length > 0);

    /// <summary>Set once no further launch will choose the kernel.</summary>
    public bool IsSuperseded { get; set; }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ClassLayout LayoutOf(object instance) =>
        RecentLayoutOf(instance) is var layout && layout.Fits(instance) ? layout : Find(instance);

    /// <summary>A layout that is likely to fit the object.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ref ClassLayout RecentLayoutOf(object instance) =>
        ref Unsafe.Add(ref recent[0],
            (nuint)(((ulong)ClassLayout.MethodTableOf(instance) * AddressIndex.Scatter) >> (64 - RecentBits)));

    /// <summary>The layout of the class with that id, or null if it is no class.</summary>
    public ClassLayout? LayoutWithId(int id) =>
        Handles.Find(id) is (Type or DelegateClass) and { } @class ? Of(@class) : null;

    /// <summary>Names a member of managed objects that the kernel may write, if there is one.</summary>
    public string? DescribeWrite()
    {
        FieldInfo? written = Fields.Find(field => field.Use.HasFlag(Use.Writes))?.Info ??
            Statics.Find(field => field.Use.HasFlag(Use.Writes))?.Info;
        if (written != null)
            return $"the field '{DisplayNames.Of(written)}'";
        return elements.Any(pair => pair.Key != typeof(DeviceMemory) && pair.Value.HasFlag(Use.Writes))
            ? "an array"
            : null;
    }

    public bool MustLearn(object @class, Type type) =>
        Array.Exists(OpenTypes, type.IsAssignableTo) && !known.Contains(@class);

    public Use UseOfElements(Type element, ClassKind kind) =>
        elements.GetValueOrDefault(kind == ClassKind.DeviceArray ? element : Representative(element));

    private static Type Representative(Type element) => Types.KindOf(element) switch
    {
        TypeKind.I8 or TypeKind.U8 => typeof(sbyte),
        TypeKind.I16 or TypeKind.U16 => typeof(short),
        TypeKind.I32 or TypeKind.U32 => typeof(int),
        TypeKind.I64 or TypeKind.U64 => typeof(long),
        TypeKind.Class or TypeKind.Array => typeof(object),
        _ => element,
    };

    private ClassLayout Find(object instance)
    {
        if (instance is not Delegate call)
            return RecentLayoutOf(instance) = Of(instance.GetType());
        // The key spares a launch the allocation of a DelegateClass.
        (Type, MethodInfo?) key = (call.GetType(), call.HasSingleTarget ? call.Method : null);
        return delegates.TryGetValue(key, out ClassLayout? layout)
            ? layout
            : delegates[key] = Of(DelegateClass.Of(call));
    }

    private ClassLayout Of(object @class) =>
        layouts.GetOrAdd(@class, static (key, plan) => new ClassLayout(key, plan), this);

    internal sealed record Static(FieldInfo Info, Use Use, Clr.Fields.StaticAddress Address, Parts Parts);

    internal sealed record Field(FieldInfo Info, int Offset, Use Use)
    {
        /// <summary>Measured when a class first has the field, since that may compile a method.</summary>
        public int ManagedOffset { get => field >= 0 ? field : field = Clr.Fields.OffsetOf(Info); } = -1;
    }

    [InlineArray(1 << RecentBits)]
    private struct Recent
    {
        private ClassLayout first;
    }

    private readonly record struct Member(int Handle, int Offset, Use Use);
}
