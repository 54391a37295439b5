namespace Kiln;

/// <summary>What an image gives between the centres of its pixels.</summary>
public enum ImageFilter
{
    /// <summary>A blend of the nearest two pixels along each axis.</summary>
    Linear,

    /// <summary>The pixel in which the point lies.</summary>
    Nearest,
}

/// <summary>What an image gives beyond its edges.</summary>
public enum ImageEdge
{
    /// <summary>The pixel at the edge: <c>a a | a b c | c c</c>.</summary>
    Clamp,

    /// <summary>The image again: <c>b c | a b c | a b</c>.</summary>
    Wrap,

    /// <summary>The image reflected: <c>b a | a b c | c b</c>.</summary>
    Mirror,
}

/// <summary>How an image is sampled. The default is <see cref="LinearClamp"/>.</summary>
/// <param name="Filter">What lies between the centres of pixels.</param>
/// <param name="EdgeX">What lies left and right of the image.</param>
/// <param name="EdgeY">What lies above and below it.</param>
/// <param name="EdgeZ">What lies before and behind a 3D image.</param>
public readonly record struct ImageSampler(
    ImageFilter Filter, ImageEdge EdgeX, ImageEdge EdgeY, ImageEdge EdgeZ = ImageEdge.Clamp)
{
    /// <summary>Treats all axes alike.</summary>
    public ImageSampler(ImageFilter filter, ImageEdge edge) : this(filter, edge, edge, edge)
    {
    }

    /// <summary>Blends pixels, and extends those at the edges.</summary>
    public static ImageSampler LinearClamp => new(ImageFilter.Linear, ImageEdge.Clamp);

    /// <summary>Blends pixels, and repeats the image.</summary>
    public static ImageSampler LinearWrap => new(ImageFilter.Linear, ImageEdge.Wrap);

    /// <summary>Blends pixels, and reflects the image.</summary>
    public static ImageSampler LinearMirror => new(ImageFilter.Linear, ImageEdge.Mirror);

    /// <summary>Takes one pixel, and extends those at the edges.</summary>
    public static ImageSampler NearestClamp => new(ImageFilter.Nearest, ImageEdge.Clamp);

    /// <summary>Takes one pixel, and repeats the image.</summary>
    public static ImageSampler NearestWrap => new(ImageFilter.Nearest, ImageEdge.Wrap);

    /// <summary>Takes one pixel, and reflects the image.</summary>
    public static ImageSampler NearestMirror => new(ImageFilter.Nearest, ImageEdge.Mirror);

    internal bool IsNearest => Filter switch
    {
        ImageFilter.Linear => false,
        ImageFilter.Nearest => true,
        _ => throw new ArgumentOutOfRangeException("sampler", "The filter must be Linear or Nearest."),
    };
}
