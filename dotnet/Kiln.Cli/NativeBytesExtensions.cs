using Kiln.Interop;

namespace Kiln.Cli;

internal static class NativeBytesExtensions
{
    public static unsafe byte[] ToArray(this NativeBytes bytes) =>
        new ReadOnlySpan<byte>(bytes.Data, (int)bytes.Size).ToArray();
}
