using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;

namespace Kiln.Clr;

/// <summary>
/// An instance field that is added while the program runs lies outside its object, and has no offset.
/// </summary>
internal static class HotReload
{
    public static bool HasAdded(FieldInfo field) => MetadataUpdater.IsSupported && IsBeyondTheImage(field);

    public static void RequireInPlace(FieldInfo field)
    {
        if (HasAdded(field))
        {
            throw new KernelCompileException(
                $"Hot reload has added the field '{DisplayNames.Of(field)}' to " +
                $"{DisplayNames.Of(field.DeclaringType!)}, so Kiln cannot copy it with its object.\n" +
                "  Restart the program.");
        }
    }

    // Apart, so that a program which cannot be edited does not load the metadata reader.
    [MethodImpl(MethodImplOptions.NoInlining)]
    private static unsafe bool IsBeyondTheImage(FieldInfo field) =>
        field.Module.Assembly.TryGetRawMetadata(out byte* image, out int length) &&
        MetadataTokens.GetRowNumber(MetadataTokens.EntityHandle(field.MetadataToken)) >
        new MetadataReader(image, length).GetTableRowCount(TableIndex.Field);
}
