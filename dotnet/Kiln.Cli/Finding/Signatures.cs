using System.Reflection.Metadata;

namespace Kiln.Cli.Finding;

internal static class Signatures
{
    /// <summary>How many values a <c>calli</c> with this signature takes, and whether it gives one.</summary>
    public static unsafe (int Taken, bool Gives) StackEffect(byte[] signature)
    {
        fixed (byte* start = signature)
        {
            var reader = new BlobReader(start, signature.Length);
            SignatureHeader header = reader.ReadSignatureHeader();
            int taken =
                reader.ReadCompressedInteger() + (header is { IsInstance: true, HasExplicitThis: false } ? 2 : 1);
            SignatureTypeCode result;
            while ((result = reader.ReadSignatureTypeCode())
                is SignatureTypeCode.OptionalModifier or SignatureTypeCode.RequiredModifier)
                reader.ReadTypeHandle();
            return (taken, result != SignatureTypeCode.Void);
        }
    }
}
