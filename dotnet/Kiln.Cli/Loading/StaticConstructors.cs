using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using System.Runtime.InteropServices;

namespace Kiln.Cli.Loading;

/// <summary>Reflection and the compiler both set off static constructors and module initialisers.</summary>
internal static class StaticConstructors
{
    /// <summary>A method's header in the tiny format, for one byte of IL, and <c>ret</c>.</summary>
    private static ReadOnlySpan<byte> EmptyMethod => [1 << 2 | 2, (byte)ILOpCode.Ret];

    /// <summary>Empties them all, in an assembly's image.</summary>
    public static byte[] Disable(byte[] image)
    {
        using var file = new PEReader(ImmutableCollectionsMarshal.AsImmutableArray(image));
        if (!file.HasMetadata)
            throw new BadImageFormatException();
        MetadataReader metadata = file.GetMetadataReader();
        foreach (MethodDefinition method in metadata.MethodDefinitions.Select(metadata.GetMethodDefinition))
        {
            if (metadata.StringComparer.Equals(method.Name, ".cctor") && file.PEHeaders.TryGetDirectoryOffset(
                    new DirectoryEntry(method.RelativeVirtualAddress, EmptyMethod.Length), out int offset))
                EmptyMethod.CopyTo(image.AsSpan(offset));
        }
        return image;
    }
}
