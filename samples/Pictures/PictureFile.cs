using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;
using Kiln;
using SkiaSharp;

namespace Samples;

/// <summary>Reads and writes pictures with SkiaSharp, and ends the program with a message if it cannot.</summary>
internal static class PictureFile
{
    private const long MostPixels = 64_000_000;

    /// <summary>The picture the right way up, in the format of <see cref="Rgba8Srgb"/> whatever the file has.</summary>
    public static SKBitmap Read(string path)
    {
        using SKData file = SKData.CreateCopy(Accessing(path, () => File.ReadAllBytes(path)));
        using SKCodec? codec = SKCodec.Create(file);
        if (codec is null)
            Fail($"{path} is no PNG or JPEG file, or its header is damaged.");
        (int width, int height) = (codec.Info.Width, codec.Info.Height);
        if ((long)width * height > MostPixels)
            Fail($"{path} has {width} x {height} pixels, and the limit is {MostPixels:N0}.");

        using SKBitmap stored = NewBitmap(width, height);
        if (codec.GetPixels(stored.Info, stored.GetPixels()) is var result and not SKCodecResult.Success)
            Fail($"{path} is damaged or cut short ({result}).");
        return Upright(stored, codec.EncodedOrigin);
    }

    /// <summary>Writes a PNG or a JPEG file, as the name says, of an image with bytes for R, G, B and A.</summary>
    public static void Write<TPixel>(string path, DeviceImage2D<TPixel> image) where TPixel : unmanaged, IPixel<TPixel>
    {
        using SKBitmap bitmap = NewBitmap(image.Width, image.Height);
        image.CopyTo(bitmap.GetPixelSpan(), bitmap.RowBytes);
        using SKData? file = bitmap.Encode(FormatOf(path), quality: 92);
        if (file is null)
            Fail($"{path}: this format cannot hold {image.Width} x {image.Height} pixels.");
        using (FileStream stream = Accessing(path, () => File.Create(path)))
            file.SaveTo(stream);
        Console.WriteLine($"Wrote {path}");
    }

    /// <summary>
    /// The next argument as a file to write. A wrong extension is refused before the work.
    /// </summary>
    public static string OutputPicture(this Arguments arguments, string? fallback = null)
    {
        string path = arguments.Text("OUTPUT", fallback);
        FormatOf(path);
        return path;
    }

    /// <summary>The pixels of a bitmap from <see cref="Read"/>, whose rows have no padding.</summary>
    public static Span<Rgba8Srgb> AsSpan(this SKBitmap bitmap) =>
        MemoryMarshal.Cast<byte, Rgba8Srgb>(bitmap.GetPixelSpan());

    private static SKEncodedImageFormat FormatOf(string path)
    {
        string extension = Path.GetExtension(path).ToLowerInvariant();
        if (extension is not (".png" or ".jpg" or ".jpeg"))
            Fail($"{path} must end in .png, .jpg or .jpeg.");
        return extension == ".png" ? SKEncodedImageFormat.Png : SKEncodedImageFormat.Jpeg;
    }

    private static SKBitmap NewBitmap(int width, int height) =>
        new(new SKImageInfo(width, height, SKColorType.Rgba8888, SKAlphaType.Unpremul, SKColorSpace.CreateSrgb()));

    /// <summary>Applies the EXIF orientation, which says where the stored rows and columns begin.</summary>
    private static SKBitmap Upright(SKBitmap stored, SKEncodedOrigin origin)
    {
        bool swapsAxes = origin >= SKEncodedOrigin.LeftTop;
        int corner = (origin - SKEncodedOrigin.TopLeft) % 4, width = stored.Width, height = stored.Height;
        SKBitmap upright = swapsAxes ? NewBitmap(height, width) : NewBitmap(width, height);
        (int right, int bottom) = (upright.Width - 1, upright.Height - 1);
        Span<Rgba8Srgb> from = stored.AsSpan(), to = upright.AsSpan();
        for (int y = 0; y < height; y++)
        {
            for (int x = 0; x < width; x++)
            {
                (int u, int v) = swapsAxes ? (y, x) : (x, y);
                (u, v) = (corner is 1 or 2 ? right - u : u, corner is 2 or 3 ? bottom - v : v);
                to[v * (right + 1) + u] =
                    from[y * width + x];
            }
        }
        return upright;
    }

    private static T Accessing<T>(string path, Func<T> access)
    {
        try
        {
            return access();
        }
        catch (Exception failure) when (failure is IOException or UnauthorizedAccessException)
        {
            Fail($"Cannot open {path}: {failure.Message}");
            throw;
        }
    }

    [DoesNotReturn]
    private static void Fail(string reason)
    {
        Console.Error.WriteLine(reason);
        Environment.Exit(2);
    }
}
