using System.Diagnostics;
using System.Reflection;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Manual;

/// <summary>Compiles each example of the manual as a program of its own, and runs it on Device.Default.</summary>
public class ExampleTests
{
    private static readonly MetadataReference[] References =
    [
        .. ((string)AppContext.GetData("TRUSTED_PLATFORM_ASSEMBLIES")!).Split(Path.PathSeparator)
            .Select(file => MetadataReference.CreateFromFile(file)),
    ];

    static ExampleTests() => Console.SetOut(TextWriter.Null);

    public static TheoryData<string, int> CSharpExamples =>
        [.. Page.All.SelectMany(page => page.Examples("csharp").Select(example => (page.Name, example.Line)))];

    [Theory]
    [MemberData(nameof(CSharpExamples))]
    public void CSharpRuns(string name, int line)
    {
        var page = new Page(name);
        string code = page.Examples("csharp").Single(example => example.Line == line).Code;
        Assembly program = Compile($"#line {line} \"{name}\"\n{code}", UsingsFor(page, code));
        if (page.Given?.GetCustomAttributes<NotRunAttribute>().Any(excuse => code.Contains(excuse.Call)) != true)
            program.EntryPoint?.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [Array.Empty<string>()], null);
    }

    [Fact]
    public void FSharpRuns()
    {
        IEnumerable<string> modules =
            from page in Page.All
            from example in page.Examples("fsharp")
            let lines = $"open type {page.Given?.FullName ?? "System.Math"}\n{example.Code}".Split('\n')
            select $"module ``{Path.GetFileNameWithoutExtension(page.Name)} {example.Line}`` =\n    " +
                string.Join("\n    ", lines);
        using var folder = new TemporaryFolder();
        string script = Path.Join(folder.Path, "examples.fsx");
        string[] opens = ["open Kiln", $"open type {typeof(Given.EveryPage).FullName}"];
        File.WriteAllLines(script, [.. opens, .. modules, "printf \"done\""]);

        string[] references = [$"-r:{typeof(Device).Assembly.Location}", $"-r:{typeof(Page).Assembly.Location}"];
        Assert.EndsWith("done", ChildProcess.OutputOf(new ProcessStartInfo("dotnet", ["fsi", .. references, script])));
    }

    [Fact]
    public void CudaCCompiles()
    {
        string nvcc = Path.Join(Page.Root, "build", "tools", "cuda", "bin", "nvcc");
        Assert.SkipUnless(File.Exists(nvcc), "The CUDA tools are not installed.");
        using var folder = new TemporaryFolder();
        string source = Path.Join(folder.Path, "examples.cu"), ptx = Path.ChangeExtension(source, "ptx");
        File.WriteAllLines(source, Page.All.SelectMany(page => page.Examples("cuda"), (_, example) => example.Code));

        ChildProcess.OutputOf(new ProcessStartInfo(nvcc, ["--ptx", source, "--output-file", ptx]));
        Assert.Contains(".entry", File.ReadAllText(ptx));
    }

    /// <summary>Those of a new console project, and Kiln's unless the example is of another library.</summary>
    private static string UsingsFor(Page page, string code)
    {
        List<string> usings = ["System", "System.Collections.Generic", "System.IO", "System.Linq", "System.Numerics",
            "System.Threading", "System.Threading.Tasks"];
        if (!code.Contains("using ILGPU;"))
            usings.AddRange("Kiln", $"static {typeof(Given.EveryPage).FullName}");
        if (page.Given is { } given)
            usings.Add($"static {given.FullName}");
        return string.Concat(usings.Select(name => $"global using {name};"));
    }

    private static Assembly Compile(string code, string usings)
    {
        SyntaxTree tree = CSharpSyntaxTree.ParseText(code);
        bool hasStatements = tree.GetRoot().ChildNodes().Any(node => node.IsKind(SyntaxKind.GlobalStatement));
        var options = new CSharpCompilationOptions(
            hasStatements ? OutputKind.ConsoleApplication : OutputKind.DynamicallyLinkedLibrary,
            optimizationLevel: OptimizationLevel.Release, nullableContextOptions: NullableContextOptions.Enable);
        var compilation = CSharpCompilation.Create(
            $"Example{Guid.NewGuid():N}", [tree, CSharpSyntaxTree.ParseText(usings)], References, options);

        using var image = new MemoryStream();
        string[] problems = [.. compilation.Emit(image).Diagnostics
            .Where(found => found.Severity >= DiagnosticSeverity.Warning).Select(found => $"{found}")];
        Assert.True(problems.Length == 0, string.Join('\n', problems));
        return Assembly.Load(image.ToArray());
    }
}
