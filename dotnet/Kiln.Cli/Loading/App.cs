using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using Kiln.Clr;

namespace Kiln.Cli.Loading;

/// <summary>A user's assembly and its dependencies, loaded so that none of their code runs.</summary>
internal sealed class App : AssemblyLoadContext
{
    private static readonly AssemblyName Library = typeof(Device).Assembly.GetName();

    private readonly string folder;
    private readonly Dictionary<string, string> references = new(StringComparer.OrdinalIgnoreCase);
    private readonly AssemblyDependencyResolver? resolver;

    // Collectible, so that the runtime ignores precompiled code, in which static constructors would survive.
    public App(FileInfo file, IEnumerable<FileInfo> references) : base(isCollectible: true)
    {
        if (!file.Exists)
            throw new UsageException($"{file.FullName} does not exist.");
        folder = file.DirectoryName!;
        foreach (FileInfo reference in references)
            this.references.TryAdd(Path.GetFileNameWithoutExtension(reference.Name), reference.FullName);
        Main = Open(file.FullName);
        if (this.references.Count == 0)
            resolver = ResolverFor(file);
    }

    public Assembly Main { get; }

    /// <summary>What could not be loaded, and so was not examined.</summary>
    public SortedSet<string> Gaps { get; } = new(StringComparer.Ordinal);

    public bool Owns(MemberInfo member) => GetLoadContext(member.Module.Assembly) == this;

    /// <summary>The main assembly, and those that it needs and that use Kiln themselves.</summary>
    public List<Assembly> UsersOfKiln() => Closure().FindAll(assembly =>
        assembly == Main || assembly.GetReferencedAssemblies().Any(name => name.Name == Library.Name));

    /// <summary>The main assembly and all that it needs, but for Kiln and the base library.</summary>
    public List<Assembly> Closure()
    {
        List<Assembly> reached = [Main];
        for (int next = 0; next < reached.Count; next++)
        {
            foreach (AssemblyName name in reached[next].GetReferencedAssemblies())
            {
                if (Try(() => LoadFromAssemblyName(name)) is { } other && GetLoadContext(other) == this &&
                    !reached.Contains(other))
                    reached.Add(other);
            }
        }
        return reached;
    }

    public IEnumerable<Type> TypesOf(Assembly assembly)
    {
        try
        {
            return assembly.GetTypes();
        }
        catch (ReflectionTypeLoadException some)
        {
            foreach (Exception? cause in some.LoaderExceptions)
                NoteGap(cause);
            return some.Types.OfType<Type>();
        }
    }

    /// <summary>The result of reflection, or null if it needs something that cannot be loaded.</summary>
    public T? Try<T>(Func<T?> reflect) where T : class
    {
        try
        {
            return reflect();
        }
        catch (Exception cause) when (NoteGap(cause))
        {
            return null;
        }
    }

    /// <summary>Returns false if the exception is no failure to load.</summary>
    public bool NoteGap(Exception? cause)
    {
        string? gap = cause switch
        {
            FileNotFoundException { FileName: { } name } =>
                $"{name.Split(',')[0]}.dll is missing, so the code that needs it was not examined.",
            FileLoadException or TypeLoadException or MissingMemberException or BadImageFormatException =>
                $"Some code was not examined: {cause.Message.ReplaceLineEndings(" ").Trim()}",
            _ => null,
        };
        if (gap == null)
            return false;
        lock (Gaps)
            Gaps.Add(gap);
        return true;
    }

    protected override Assembly? Load(AssemblyName name)
    {
        // Kiln and the base library are this process's own.
        if (name.Name == Library.Name ||
            File.Exists(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), name.Name + ".dll")))
            return null;
        string?[] places =
        [
            InOtherFrameworks(name), references.GetValueOrDefault(name.Name!), resolver?.ResolveAssemblyToPath(name),
            Path.Join(folder, name.Name + ".dll"),
        ];
        return Array.Find(places, File.Exists) is { } path ? Open(path) : null;
    }

    private static AssemblyDependencyResolver ResolverFor(FileInfo file)
    {
        try
        {
            return new AssemblyDependencyResolver(file.FullName);
        }
        catch (InvalidOperationException)
        {
            throw new UsageException($"{Path.ChangeExtension(file.FullName, ".deps.json")} cannot be read.");
        }
    }

    /// <summary>Looks in the shared frameworks beside .NET's own, such as ASP.NET Core.</summary>
    private static string? InOtherFrameworks(AssemblyName name)
    {
        var own = new DirectoryInfo(RuntimeEnvironment.GetRuntimeDirectory());
        return own.Parent?.Parent?.EnumerateDirectories()
            .Select(framework => Path.Join(framework.FullName, own.Name, name.Name + ".dll"))
            .FirstOrDefault(File.Exists);
    }

    private Assembly Open(string path)
    {
        Assembly assembly;
        try
        {
            assembly = LoadFromStream(new MemoryStream(StaticConstructors.Disable(File.ReadAllBytes(path))));
        }
        catch (BadImageFormatException) when (Main == null)
        {
            string library = Path.ChangeExtension(path, ".dll");
            throw new UsageException($"{path} is not a .NET assembly that can run." +
                (library != path && File.Exists(library) ? $" Try {library}." : ""));
        }
        SourceLines.Origins.AddOrUpdate(assembly, path);
        return assembly;
    }
}
