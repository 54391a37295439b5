using System.Runtime.CompilerServices;

namespace Kiln.Images;

/// <summary>The size and format of an image, for checks and their messages.</summary>
internal readonly record struct ImageShape(int Width, int Height, int Depth, string Format, int PixelBytes)
{
    /// <summary>An image has at least one pixel, so that sampling it always gives a colour.</summary>
    public static ImageShape Of<TPixel>(int width, int height, int depth = 1)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(width, 1);
        ArgumentOutOfRangeException.ThrowIfLessThan(height, 1);
        ArgumentOutOfRangeException.ThrowIfLessThan(depth, 1);
        return new(width, height, depth, typeof(TPixel).Name, Unsafe.SizeOf<TPixel>());
    }

    private string Size => Depth == 1 ? $"{Width} x {Height}" : $"{Width} x {Height} x {Depth}";

    public void CheckHolds(long pixels, string buffer)
    {
        Int128 count = Shape.Count(Width, Height, Depth);
        if (pixels != count)
            throw new ArgumentException($"The {buffer} has {pixels} pixels, but {this} has {count}.", buffer);
    }

    public void CheckFits(ImageShape destination)
    {
        if ((Width, Height, Depth) != (destination.Width, destination.Height, destination.Depth))
        {
            throw new ArgumentException(
                $"The destination must be {Size} like the source, not {destination.Size}.", nameof(destination));
        }
    }

    public override string ToString() => $"a {Size} image of {Format}";
}
