using System.Numerics;

namespace Kiln.Images;

/// <summary>Finds pixels along one axis of an image. Every coordinate, even NaN, gives indices that exist.</summary>
internal readonly struct Axis(int size, ImageEdge edge)
{
    public int Index(int index) => edge switch
    {
        ImageEdge.Clamp => Clamp(index),
        // The test lets the interior of a stencil do without the division.
        ImageEdge.Wrap => index >= 0 && index < size ? index : Wrap(index),
        ImageEdge.Mirror => index >= 0 && index < size ? index : Mirror(index),
        _ => throw BadEdge(),
    };

    /// <summary>The pixel that holds a coordinate, where the image reaches from 0 to 1.</summary>
    public int Nearest(float coordinate) => Clamp((int)(Fold(coordinate) * size));

    /// <summary>The pixels whose centres lie on both sides of a coordinate.</summary>
    public Pair Around(float coordinate)
    {
        float position = Fold(coordinate) * size - 0.5f, floor = MathF.Floor(position);
        int low = Math.Min((int)floor, size - 1), high = low + 1;
        return edge == ImageEdge.Wrap
            ? new(low < 0 ? size - 1 : low, high < size ? high : 0, position - floor)
            : new(Math.Max(low, 0), Math.Min(high, size - 1), position - floor);
    }

    private static ArgumentOutOfRangeException BadEdge() =>
        new(nameof(edge), "The edge must be Clamp, Wrap or Mirror.");

    private int Clamp(int index) => Math.Min(Math.Max(index, 0), size - 1);

    private int Wrap(int index) => index < 0 ? size - 1 - ~index % size : index % size;

    /// <summary>The pattern is symmetrical about the image's start, which takes an index to its complement.</summary>
    private int Mirror(int index)
    {
        uint period = 2 * (uint)size, phase = (uint)(index < 0 ? ~index : index) % period;
        return (int)Math.Min(phase, period - 1 - phase);
    }

    /// <summary>The coordinate from 0 to 1 at which the image looks the same.</summary>
    private float Fold(float coordinate) => Channel.Saturate(edge switch
    {
        ImageEdge.Clamp => coordinate,
        ImageEdge.Wrap => coordinate - MathF.Floor(coordinate),
        ImageEdge.Mirror => MathF.Abs(coordinate - 2 * MathF.Round(0.5f * coordinate)),
        _ => throw BadEdge(),
    });

    /// <param name="Low">The index before the point.</param>
    /// <param name="High">The index after it.</param>
    /// <param name="Weight">The share of <paramref name="High"/>.</param>
    public readonly record struct Pair(int Low, int High, float Weight)
    {
        /// <summary>
        /// Unlike <see cref="Vector4.Lerp(Vector4, Vector4, float)"/>, keeps a flat area exactly flat.
        /// </summary>
        public Vector4 Blend(Vector4 low, Vector4 high) => low + (high - low) * Weight;
    }
}
