using System.Runtime.InteropServices;

namespace Kiln.Tests.Language;

public class UnalignedWordTests
{
    [Theory, EachDevice]
    public void WordsOnTheStackMayStartAtAnyByte(Device device) => device.MapsLikeClr(i =>
    {
        Span<byte> bytes = stackalloc byte[20];
        for (int k = 0; k < bytes.Length; k++)
            bytes[k] = (byte)(i + 13 * k);
        MemoryMarshal.Write(bytes[(i % 13)..], 0x0123_4567_89ab_cdefL * i);
        MemoryMarshal.Write(bytes[(i % 17)..], ~i);
        return (MemoryMarshal.Read<long>(bytes[(i % 11)..]), MemoryMarshal.Read<float>(bytes[(i % 5)..]) > 1,
            MemoryMarshal.Read<int>(bytes[(16 - i % 7)..]));
    });
}
