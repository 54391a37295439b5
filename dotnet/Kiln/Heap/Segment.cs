namespace Kiln.Heap;

/// <summary>Elements or a field that the kernel reaches where they are, and not in the image.</summary>
/// <param name="Instance">The array, the device array, or the field's object.</param>
/// <param name="DistanceAt">The offset of the word in the image that says where they are.</param>
/// <param name="Start">A field's offset in its object.</param>
/// <param name="Bytes">The size, but for a device array.</param>
/// <param name="Use">What the kernel does there.</param>
internal readonly record struct Outside(object Instance, int DistanceAt, int Start, long Bytes, Use Use);

/// <summary>A run of captured objects in an image.</summary>
internal sealed class Segment
{
    /// <summary>An object's number is its offset.</summary>
    public readonly ObjectTable Objects = new();

    public readonly List<Outside> Outside = [];

    public int Begin, End;

    /// <summary>Covers all objects that the kernel may change.</summary>
    public Stretch Written;

    public void Clear(int begin)
    {
        Objects.Clear();
        Outside.Clear();
        Begin = End = begin;
        Written = default;
    }
}
