using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;

namespace Kiln.Clr;

/// <summary>Finds lines of the user's code in its portable PDBs. Only refusals and exceptions need them.</summary>
internal static class SourceLines
{
    /// <summary>The files of the assemblies that the kiln tool has loaded from memory.</summary>
    public static ConditionalWeakTable<Assembly, string> Origins { get; } = [];

    /// <summary>Whether <see cref="Describe"/> gives whole paths, as build errors need.</summary>
    public static bool ShowsFolders { get; set; }

    /// <summary>"File.cs:LINE", or nothing where that is unknown.</summary>
    public static string Describe(MethodBase method, int offset) =>
        Find(method, offset) is var (path, line) ? $"{(ShowsFolders ? path : path[(path.LastIndexOfAny(['/', '\\']) + 1)..])}:{line}" : "";

    public static (string Path, int Line)? Find(MethodBase method, int offset)
    {
        if (method.DeclaringType is not { } owner || Types.IsLibrary(owner) || owner.Assembly.IsDynamic)
            return null;
        try
        {
            using MetadataReaderProvider? pdb = OpenPdb(
                Origins.TryGetValue(owner.Assembly, out string? origin) ? origin : owner.Assembly.Location, method.Module.ModuleVersionId);
            return pdb == null ? null : Find(pdb.GetMetadataReader(), method.MetadataToken, offset);
        }
        catch (Exception unreadable) when (unreadable is IOException or UnauthorizedAccessException or BadImageFormatException)
        {
            return null;
        }
    }

    private static MetadataReaderProvider? OpenPdb(string assemblyPath, Guid version)
    {
        if (!File.Exists(assemblyPath))
            return null;
        using var assembly = new PEReader(File.OpenRead(assemblyPath));
        MetadataReader metadata = assembly.GetMetadataReader();
        // The file may have been rebuilt since it was loaded.
        if (metadata.GetGuid(metadata.GetModuleDefinition().Mvid) != version)
            return null;
        assembly.TryOpenAssociatedPortablePdb(assemblyPath, path => File.Exists(path) ? File.OpenRead(path) : null, out MetadataReaderProvider? pdb, out _);
        return pdb;
    }

    private static (string, int)? Find(MetadataReader pdb, int token, int offset)
    {
        SequencePoint? found = null;
        foreach (SequencePoint point in pdb.GetMethodDebugInformation(MetadataTokens.MethodDefinitionHandle(token)).GetSequencePoints())
        {
            if (!point.IsHidden && (point.Offset <= offset || found == null))
                found = point;
        }
        return found is { } at ? (pdb.GetString(pdb.GetDocument(at.Document).Name), at.StartLine) : null;
    }
}
