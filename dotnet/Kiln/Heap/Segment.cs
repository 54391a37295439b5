using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Heap;

/// <summary>Elements or a field that the kernel reaches where they are, and not in the image.</summary>
/// <param name="Instance">The array, the device array, or the field's object.</param>
/// <param name="DistanceAt">The offset of the word in the image that says where they are.</param>
/// <param name="Start">A field's offset in its object.</param>
/// <param name="Bytes">The size, but for a device array.</param>
/// <param name="Use">What the kernel does there.</param>
internal readonly record struct Outside(object Instance, int DistanceAt, int Start, long Bytes, Use Use);

/// <summary>An object, and the offset of its copy.</summary>
internal readonly record struct Copied(object Instance, int Offset);

/// <summary>A run of captured objects in an image.</summary>
internal sealed unsafe class Segment
{
    public readonly List<Outside> Outside = [];

    public int Begin, End;

    /// <summary>Covers all objects that the kernel may change.</summary>
    public Stretch Written;

    private readonly Dictionary<object, int> offsets = new(ReferenceEqualityComparer.Instance);
    private Copied[] objects = new Copied[16];

    public int Count { get; private set; }

    public bool HasRoom => Count < objects.Length;

    /// <summary>If set, offsets are found several times faster, but only until the next collection.</summary>
    public AddressIndex? Addresses { get; private set; }

    /// <summary>The objects, in the order of their offsets.</summary>
    public Copied this[int index] => objects[index];

    public void MakeRoom()
    {
        if (!HasRoom)
            Array.Resize(ref objects, 2 * Count);
    }

    /// <summary>Needs room.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Append(object instance, int offset) => objects[Count++] = new Copied(instance, offset);

    /// <summary>Where the object's offset is noted. It is zero until then.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public ref int SlotOf(object instance) =>
        ref Addresses != null ? ref *Addresses.SlotOf(instance) : ref StableSlotOf(instance);

    /// <summary>The object's offset, or zero.</summary>
    public int Find(object instance) =>
        Addresses != null ? *Addresses.SlotOf(instance) : offsets.Count == 0 ? 0 : offsets.GetValueOrDefault(instance);

    /// <summary>
    /// The index of the object whose copy has that offset within it, which is <paramref name="from"/> or later.
    /// </summary>
    public int IndexCovering(int offset, int from)
    {
        int step = 1;
        for (; from + step < Count && objects[from + step].Offset <= offset; step *= 2)
            from += step;
        for (step /= 2; step > 0; step /= 2)
        {
            if (from + step < Count && objects[from + step].Offset <= offset)
                from += step;
        }
        return from;
    }

    public void Clear(int begin, AddressIndex? addresses = null)
    {
        objects.AsSpan(0, Count).Clear();
        Outside.Clear();
        offsets.Clear();
        Addresses?.Clear();
        Addresses = addresses;
        (Begin, End, Count) = (begin, begin, 0);
        Written = default;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private ref int StableSlotOf(object instance) =>
        ref CollectionsMarshal.GetValueRefOrAddDefault(offsets, instance, out _);
}
