using System.Runtime.CompilerServices;
using Kiln.Clr;

namespace Kiln.Heap;

internal enum ClassKind { Object, Array, String, DeviceArray }

/// <summary>How one kernel sees the instances of one class in its heap.</summary>
internal sealed unsafe class ClassLayout
{
    public const int MostPlainBytes = 1 << 16;

    public ClassLayout(object @class, HeapPlan plan)
    {
        Class = @class;
        Type = (@class as DelegateClass)?.Type ?? (Type)@class;
        Id = plan.Handles.Of(@class);
        MethodTable = @class is Type ? Type.TypeHandle.Value : 0;
        IsUnknown = plan.MustLearn(@class, Type);
        Kind = Type.IsArray ? ClassKind.Array
            : Type == typeof(string) ? ClassKind.String
            : Type.IsAssignableTo(typeof(DeviceMemory)) ? ClassKind.DeviceArray
            : ClassKind.Object;
        Rank = Type.IsArray ? Type.GetArrayRank() : 1;

        int end = Kind == ClassKind.Object ? sizeof(ObjectHeader) : SequenceHeader.BytesFor(Rank);
        if (Kind is ClassKind.Object or ClassKind.DeviceArray)
            end = Math.Max(end, AddFields(plan));
        Bytes = (int)HeapFormat.Aligned(end);
        IsPlain = Kind == ClassKind.Object && !IsUnknown && Captured.Indirect.Length == 0 && Bytes <= MostPlainBytes;
        if (Kind == ClassKind.Object)
            return;

        Type element = Kind switch
        {
            ClassKind.Array => Type.GetElementType()!,
            ClassKind.String => typeof(char),
            _ => typeof(DeviceMemory),
        };
        ElementUse = plan.UseOfElements(element, Kind) & (Kind == ClassKind.String ? Use.Reads : ~Use.None);
        if (Kind != ClassKind.DeviceArray)
            Element.Add(element, 0, 0, ElementUse & ~Use.Synchronises);
    }

    private ClassLayout() => Class = Type = typeof(void);

    /// <summary>Fits no object.</summary>
    public static ClassLayout None { get; } = new();

    /// <summary>A Type or a DelegateClass.</summary>
    public object Class { get; }

    public Type Type { get; }

    public int Id { get; }

    /// <summary>The first word of each instance, or zero if that does not tell the class.</summary>
    public nint MethodTable { get; }

    /// <summary>Whether the kernel must be compiled again before it may see an instance.</summary>
    public bool IsUnknown { get; }

    public ClassKind Kind { get; }

    /// <summary>Whether copying <see cref="Captured"/> is all that an instance needs.</summary>
    public bool IsPlain { get; }

    /// <summary>The size of a captured instance, without its elements.</summary>
    public int Bytes { get; }

    /// <summary>The fields that a captured instance has.</summary>
    public Parts Captured { get; } = new();

    /// <summary>The fields that an instance has if the kernel made it.</summary>
    public Parts Made { get; } = new();

    /// <summary>The offset of an exception's <see cref="HiddenFields.ExceptionOrigin"/>, or zero.</summary>
    public int Origin { get; private set; }

    public int Rank { get; }

    /// <summary>With none, a captured instance is only its header.</summary>
    public Use ElementUse { get; }

    public Parts Element { get; } = new();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static nint MethodTableOf(object instance) =>
        Unsafe.Add(ref Unsafe.As<byte, nint>(ref Fields.DataOf(instance)), -1);

    public bool Fits(object instance) => MethodTable == MethodTableOf(instance);

    private int AddFields(HeapPlan plan)
    {
        foreach (HeapPlan.Field field in plan.Fields)
        {
            Type owner = field.Info.DeclaringType!;
            if (owner == typeof(HiddenFields.Thrown))
            {
                Origin = Type.IsAssignableTo(typeof(Exception)) ? field.Offset : 0;
            }
            else if (HiddenFields.Has(Type, owner))
            {
                // The library's part of an exception exists only once the host has built it.
                if (!Type.IsAssignableTo(typeof(Exception)) || !Types.IsLibrary(owner))
                    Made.Add(field.Info.FieldType, field.ManagedOffset, field.Offset, field.Use);
                if (field.Use != Use.None)
                    Captured.Add(field.Info.FieldType, field.ManagedOffset, field.Offset, field.Use, plan.RunsOnHost);
            }
        }
        return Captured.End;
    }
}
