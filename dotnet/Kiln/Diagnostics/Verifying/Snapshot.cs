using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Clr;
using Kiln.Heap;

namespace Kiln.Diagnostics;

/// <summary>The values of a footprint's variables at one time.</summary>
/// <remarks>
/// The CLR runs on copies of the objects. No copy can stand in for a static or for what it reaches, as the JIT has
/// their addresses: those are set before each run, and saved after it.
/// </remarks>
internal sealed class Snapshot : IDisposable
{
    private static readonly ConditionalWeakTable<FieldInfo, Fields.StaticAddress> StaticAddresses =
        OwnContext.WeakTable<FieldInfo, Fields.StaticAddress>();

    private readonly Footprint footprint;
    private readonly object[] objects;
    private readonly Dictionary<Variable, Array> statics = new(ReferenceEqualityComparer.Instance);
    private readonly ResidentCopies resident;
    private Dictionary<object, Reached>? originals;

    private Snapshot(Footprint footprint, ResidentCopies resident) =>
        (this.footprint, this.resident, objects) = (footprint, resident, new object[footprint.Objects.Count]);

    /// <summary>Copies the originals, or with <paramref name="onlyWritten"/> just those that have variables.</summary>
    public static Snapshot Take(Footprint footprint, Device device, bool onlyWritten)
    {
        var taken = new Snapshot(footprint, ResidentCopies.Take(footprint, device, onlyWritten));
        foreach (Reached item in footprint.Objects)
            taken.objects[item.Number] =
                item.IsFixed || (onlyWritten && !item.IsWritten) ? item.Instance : Copy(item.Instance);
        taken.SaveFixed();
        return taken;
    }

    /// <summary>Saves only what <see cref="RestoreFixed"/> needs.</summary>
    public static Snapshot TakeFixed(Footprint footprint, Device device)
    {
        var taken = new Snapshot(footprint, new ResidentCopies(device));
        footprint.Objects.ForEach(item => taken.objects[item.Number] = item.Instance);
        taken.SaveFixed();
        return taken;
    }

    /// <summary>
    /// Makes copies that refer to each other, for a run to work on. Call <see cref="SaveFixed"/> after it.
    /// </summary>
    public Snapshot Fork()
    {
        RestoreFixed();
        var fork = new Snapshot(footprint, resident.Fork());
        bool NeedsOwn(Reached item) =>
            !item.IsFixed && (item.IsWritten || item.Instance is not Array array || HoldsReferences(array));
        foreach (Reached item in footprint.Objects)
            fork.objects[item.Number] =
                NeedsOwn(item) ? Copy(objects[item.Number]) : item.IsFixed ? item.Instance : objects[item.Number];
        foreach (Reached item in footprint.Objects.Where(NeedsOwn))
            fork.Redirect(fork.objects[item.Number]);
        return fork;
    }

    /// <summary>The body, with this snapshot's copy of what it captures.</summary>
    public Delegate Bind(Delegate body)
    {
        var copy = (Delegate)Copy(body);
        Redirect(ref Unsafe.As<object?, byte>(ref TargetOf(copy)), typeof(object));
        return copy;
    }

    public nint AddressOf(DeviceMemory memory) => resident.AddressOf(memory);

    /// <summary>Keeps what the statics, and the objects that they reach, hold now.</summary>
    public void SaveFixed()
    {
        foreach (Variable variable in footprint.Variables)
        {
            if (variable.Owner == null)
            {
                Array saved = statics[variable] = Array.CreateInstance(variable.Type, 1);
                Assign(ref MemoryMarshal.GetArrayDataReference(saved), ref Original(variable), variable.Type);
            }
            else if (variable.Owner is { IsFixed: true, Instance: not DeviceMemory } item &&
                objects[item.Number] == item.Instance)
            {
                objects[item.Number] = Copy(item.Instance);
            }
        }
    }

    public void RestoreFixed()
    {
        foreach (Variable variable in footprint.Variables)
        {
            if (variable.Owner is { IsFixed: true, Instance: Array array })
                Array.Copy((Array)objects[variable.Owner.Number], array, array.Length);
            else if (variable.Owner is null or { IsFixed: true, Instance: not DeviceMemory })
                Assign(ref Original(variable), ref this[variable], variable.Type);
        }
    }

    /// <summary>The variable's first byte. In a fork that is running, what is fixed is read where it changes.</summary>
    public unsafe ref byte this[Variable variable]
    {
        get
        {
            if (variable.Owner is not { } owner)
                return ref statics.TryGetValue(variable, out Array? saved)
                    ? ref MemoryMarshal.GetArrayDataReference(saved)
                    : ref Original(variable);
            if (owner.Instance is DeviceMemory memory)
                return ref *(byte*)resident.AddressOf(memory);
            return ref Unsafe.Add(ref DataOf(objects[owner.Number]), variable.Offset);
        }
    }

    /// <summary>The object that a reference in this snapshot stands for, or null if a run has made it.</summary>
    public Reached? OriginalOf(object instance)
    {
        originals ??= footprint.Objects.ToDictionary(item => objects[item.Number], ReferenceEqualityComparer.Instance);
        return footprint.Find(instance) ?? originals.GetValueOrDefault(instance);
    }

    public void Dispose() => resident.Dispose();

    public static ref byte AddressOf(FieldInfo staticField) =>
        ref StaticAddresses.GetOrAdd(staticField, Fields.AddressOf)();

    public static ref byte DataOf(object instance) =>
        ref instance is Array array ? ref MemoryMarshal.GetArrayDataReference(array) : ref Fields.DataOf(instance);

    private static bool HoldsReferences(Array array) =>
        ValueShape.Of(array.GetType().GetElementType()!).References.Length > 0;

    private static ref byte Original(Variable variable) => ref variable.Owner == null
        ? ref AddressOf(variable.Field!)
        : ref Unsafe.Add(ref DataOf(variable.Owner.Instance), variable.Offset);

    /// <summary>Stores references as such, for the collector's sake.</summary>
    private static void Assign(ref byte destination, ref byte source, Type type)
    {
        ValueShape shape = ValueShape.Of(type);
        int done = 0;
        foreach ((int offset, _) in shape.References)
        {
            Unsafe.CopyBlockUnaligned(
                ref Unsafe.Add(ref destination, done), ref Unsafe.Add(ref source, done), (uint)(offset - done));
            ReferenceAt(ref destination, offset) = ReferenceAt(ref source, offset);
            done = offset + IntPtr.Size;
        }
        Unsafe.CopyBlockUnaligned(
            ref Unsafe.Add(ref destination, done), ref Unsafe.Add(ref source, done), (uint)(shape.Bytes - done));
    }

    private static ref object? ReferenceAt(ref byte value, int offset) =>
        ref Unsafe.As<byte, object?>(ref Unsafe.Add(ref value, offset));

    private void Redirect(object copy)
    {
        if (copy is Array array && HoldsReferences(array) && array.GetType().GetElementType() is { } element)
        {
            nint size = ValueShape.Of(element).Bytes;
            for (nint index = 0; index < array.LongLength; index++)
                Redirect(ref Unsafe.Add(ref DataOf(array), index * size), element);
        }
        foreach ((FieldInfo field, int offset) in footprint.FieldsOf(copy.GetType()))
            Redirect(ref Unsafe.Add(ref DataOf(copy), offset), field.FieldType);
    }

    private void Redirect(ref byte value, Type type)
    {
        foreach ((int offset, _) in ValueShape.Of(type).References)
        {
            ref object? reference = ref ReferenceAt(ref value, offset);
            if (reference != null && footprint.Find(reference) is { } item)
                reference = objects[item.Number];
        }
    }

    private static object Copy(object instance)
    {
        object copy = Clone(instance);
        GC.SuppressFinalize(copy);
        return copy;
    }

    [UnsafeAccessor(UnsafeAccessorKind.Method, Name = nameof(MemberwiseClone))]
    private static extern object Clone(object instance);

    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_target")]
    private static extern ref object? TargetOf(Delegate body);
}
