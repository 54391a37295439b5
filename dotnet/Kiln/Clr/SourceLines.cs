using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Reflection.PortableExecutable;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;

namespace Kiln.Clr;

/// <summary>Finds lines of the user's code in its portable PDBs. An ordinary launch never needs them.</summary>
internal static class SourceLines
{
    private static readonly ConditionalWeakTable<Module, Symbols> Opened = OwnContext.WeakTable<Module, Symbols>();

    /// <summary>The files of the assemblies that the kiln tool has loaded from memory.</summary>
    public static ConditionalWeakTable<Assembly, string> Origins { get; } = [];

    /// <summary>Whether <see cref="Describe"/> gives whole paths, as build errors need.</summary>
    public static bool ShowsFolders { get; set; }

    /// <summary>"File.cs:LINE", or nothing where that is unknown.</summary>
    public static string Describe(MethodBase method, int offset) =>
        Find(method, offset) is var (path, line) ? $"{(ShowsFolders ? path : FileName(path))}:{line}" : "";

    /// <summary>The PDB may have been made on another operating system.</summary>
    public static string FileName(string path) => path[(path.LastIndexOfAny(['/', '\\']) + 1)..];

    public static (string Path, int Line)? Find(MethodBase method, int offset)
    {
        if (!IsUsers(method) || SymbolsOf(method.Module).Pdb is not { } pdb)
            return null;
        try
        {
            SequencePoint? found = null;
            MethodDefinitionHandle handle = MetadataTokens.MethodDefinitionHandle(method.MetadataToken);
            foreach (SequencePoint point in pdb.GetMethodDebugInformation(handle).GetSequencePoints())
            {
                if (!point.IsHidden && (point.Offset <= offset || found == null))
                    found = point;
            }
            return found is { } at ? (pdb.GetString(pdb.GetDocument(at.Document).Name), at.StartLine) : null;
        }
        catch (BadImageFormatException)
        {
            return null;
        }
    }

    public static bool IsUsers(MethodBase method) => method.DeclaringType is { } owner && !Types.IsLibrary(owner);

    /// <summary>A sentence on why the module's methods have no lines, or null if they have.</summary>
    public static string? WhyNone(Module module) => SymbolsOf(module).Problem;

    /// <summary>Whether the module's PDB names this file, and the file's contents are what was compiled.</summary>
    public static bool WasCompiledFrom(Module module, string path, byte[] contents)
    {
        if (SymbolsOf(module).Pdb is not { } pdb)
            return false;
        foreach (Document document in pdb.Documents.Select(pdb.GetDocument))
        {
            if (!pdb.StringComparer.Equals(document.Name, path))
                continue;
            byte[] hash = pdb.GetBlobBytes(document.Hash);
            HashAlgorithmName algorithm =
                hash.Length == SHA256.HashSizeInBytes ? HashAlgorithmName.SHA256 : HashAlgorithmName.SHA1;
            return hash.SequenceEqual(CryptographicOperations.HashData(algorithm, contents));
        }
        return false;
    }

    private static Symbols SymbolsOf(Module module) => Opened.GetValue(module, Open);

    private static Symbols Open(Module module)
    {
        Symbols None(string cause) => new(null, null, $"{module.ScopeName} has no source lines: {cause}.");

        string path = Origins.TryGetValue(module.Assembly, out string? origin) ? origin : module.FullyQualifiedName;
        if (module.Assembly.IsDynamic || !File.Exists(path))
            return None("it was not loaded from a file of its own");
        try
        {
            using var assembly = new PEReader(File.OpenRead(path));
            MetadataReader metadata = assembly.GetMetadataReader();
            if (metadata.GetGuid(metadata.GetModuleDefinition().Mvid) != module.ModuleVersionId)
                return None($"{path} has been rebuilt since it was loaded");

            string? tried = null;
            // A copy, because the file may be rewritten while this process lives.
            Stream? Read(string pdb) => File.Exists(pdb) ? new MemoryStream(File.ReadAllBytes(tried = pdb)) : null;
            if (assembly.TryOpenAssociatedPortablePdb(path, Read, out MetadataReaderProvider? provider, out _))
                return new Symbols(provider, provider!.GetMetadataReader(), null);
            return None(tried != null ? $"{tried} is of another build" : $"there is no portable PDB beside {path}");
        }
        catch (Exception unreadable)
            when (unreadable is IOException or UnauthorizedAccessException or BadImageFormatException)
        {
            return None($"its PDB cannot be read ({unreadable.Message.TrimEnd('.')})");
        }
    }

    /// <summary>The provider owns the memory that the reader reads.</summary>
    private sealed record Symbols(MetadataReaderProvider? Provider, MetadataReader? Pdb, string? Problem);
}
