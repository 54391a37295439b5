using Kiln.Fuzz.Generation;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Kiln.Fuzz;

/// <summary>The only user of Roslyn, whose assemblies are therefore not needed to run saved kernels.</summary>
internal static class CSharpCompiler
{
    // The optimising JIT has bugs that random programs find (it takes a ^ of two shifts by 0 and 64 for a rotation),
    // so the reference runs even Release IL without optimisation.
    private const string Prelude = """
        global using System;
        global using System.Collections.Generic;
        global using System.Linq;
        global using System.Numerics;
        global using System.Runtime.CompilerServices;
        global using System.Runtime.InteropServices;
        global using System.Threading;
        global using Kiln;
        global using Kiln.Fuzz;
        global using Kiln.Tests.Harness;
        [assembly: System.Diagnostics.Debuggable(isJITTrackingEnabled: true, isJITOptimizerDisabled: true)]
        """;

    private static readonly MetadataReference[] References =
    [
        MetadataReference.CreateFromFile(typeof(object).Assembly.Location),
        MetadataReference.CreateFromFile(System.Reflection.Assembly.Load("System.Runtime").Location),
        MetadataReference.CreateFromFile(typeof(Enumerable).Assembly.Location),
        MetadataReference.CreateFromFile(typeof(Workspace).Assembly.Location),
        MetadataReference.CreateFromFile(typeof(Device).Assembly.Location),
    ];

    /// <summary>Writes an assembly of the valid kernels, and gives the first error of each other, by seed.</summary>
    public static Dictionary<int, string> Compile(IEnumerable<KernelSource> kernels, Il il, string path)
    {
        var level = il == Il.Debug ? OptimizationLevel.Debug : OptimizationLevel.Release;
        var compilation = CSharpCompilation.Create(
            "Kernels",
            kernels.Select(kernel => CSharpSyntaxTree.ParseText($"{kernel}", path: $"{kernel.Seed}"))
                .Append(CSharpSyntaxTree.ParseText(Prelude)),
            References,
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, optimizationLevel: level,
                allowUnsafe: true, warningLevel: 0, concurrentBuild: false));

        Dictionary<int, string> errors = [];
        while (compilation.Emit(path) is { Success: false } result)
        {
            foreach (Diagnostic error in result.Diagnostics.Where(found => found.Severity == DiagnosticSeverity.Error))
            {
                SyntaxTree tree = error.Location.SourceTree ?? throw new InvalidOperationException($"{error}");
                if (errors.TryAdd(int.Parse(tree.FilePath), $"{error}"))
                    compilation = compilation.RemoveSyntaxTrees(tree);
            }
        }
        return errors;
    }
}
