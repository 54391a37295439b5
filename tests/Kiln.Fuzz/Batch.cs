using System.Reflection;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

internal enum Configuration { Debug, Release }

/// <summary>A generated program: it takes its arrays from the workspace and makes one launch.</summary>
internal delegate void KernelProgram(Launcher run, Workspace data);

/// <summary>Kernels that are compiled together, into one assembly for each configuration.</summary>
internal sealed class Batch(Func<Configuration, byte[]> imageOf)
{
    private readonly Dictionary<Configuration, Assembly> _assemblies = [];

    public IEnumerable<int> Seeds => AssemblyOf(Configuration.Release).ExportedTypes
        .Select(type => int.Parse(type.Name[KernelSource.ClassPrefix.Length..])).Order();

    public static Batch Compile(int[] seeds) => Compile(seeds.Select(KernelGenerator.Generate));

    public static Batch Compile(IEnumerable<KernelSource> kernels) =>
        new(configuration => CSharpCompiler.Compile(kernels, configuration));

    public static IEnumerable<Batch> LoadAll(string folder) => Directory.GetDirectories(folder).Order()
        .Select(saved => new Batch(configuration => File.ReadAllBytes(PathOf(saved, configuration))));

    public void Save(string folder)
    {
        string saved = Directory.CreateDirectory(Path.Combine(folder, $"{Seeds.First():D10}")).FullName;
        foreach (Configuration configuration in Enum.GetValues<Configuration>())
            File.WriteAllBytes(PathOf(saved, configuration), imageOf(configuration));
    }

    public KernelProgram ProgramOf(int seed, Configuration configuration) => AssemblyOf(configuration)
        .GetType(KernelSource.ClassPrefix + seed)!.GetMethod("Run")!.CreateDelegate<KernelProgram>();

    private static string PathOf(string folder, Configuration configuration) =>
        Path.Combine(folder, $"{configuration}.dll");

    private Assembly AssemblyOf(Configuration configuration) => _assemblies.GetValueOrDefault(configuration)
        ?? (_assemblies[configuration] = Assembly.Load(imageOf(configuration)));
}
