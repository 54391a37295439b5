using System.Buffers.Binary;
using System.IO.Compression;
using System.IO.Hashing;

/// <summary>Writes PNG files with a palette of up to 256 colours.</summary>
internal static class Png
{
    public static void Write(string path, int width, byte[] pixels, byte[] rgbPalette)
    {
        const byte BitDepth = 8, IndexedColour = 3, NoFilter = 0;
        using var rows = new MemoryStream();
        using (var compressor = new ZLibStream(rows, CompressionLevel.Optimal))
        {
            foreach (byte[] row in pixels.Chunk(width))
                compressor.Write([NoFilter, .. row]);
        }

        byte[] header = [.. BigEndian(width), .. BigEndian(pixels.Length / width), BitDepth, IndexedColour, 0, 0, 0];
        File.WriteAllBytes(path,
        [
            0x89, .. "PNG\r\n\x1A\n"u8,
            .. Chunk("IHDR"u8, header),
            .. Chunk("PLTE"u8, rgbPalette),
            .. Chunk("IDAT"u8, rows.ToArray()),
            .. Chunk("IEND"u8, []),
        ]);
    }

    private static byte[] Chunk(ReadOnlySpan<byte> type, byte[] data) =>
        [.. BigEndian(data.Length), .. type, .. data, .. BigEndian((int)Crc32.HashToUInt32([.. type, .. data]))];

    private static byte[] BigEndian(int value)
    {
        var bytes = new byte[sizeof(int)];
        BinaryPrimitives.WriteInt32BigEndian(bytes, value);
        return bytes;
    }
}
