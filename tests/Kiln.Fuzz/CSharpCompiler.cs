using Kiln.Fuzz.Generation;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace Kiln.Fuzz;

internal sealed class InvalidSourceException(string message) : Exception(message);

/// <summary>The only user of Roslyn, whose assemblies are therefore not needed to run saved kernels.</summary>
internal static class CSharpCompiler
{
    // The optimising JIT has bugs that random programs find (it takes a ^ of two shifts by 0 and 64 for a rotation),
    // so the reference runs even Release IL without optimisation.
    private const string Prelude = """
        global using System;
        global using System.Numerics;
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
        MetadataReference.CreateFromFile(typeof(Workspace).Assembly.Location),
        MetadataReference.CreateFromFile(typeof(Device).Assembly.Location),
    ];

    public static byte[] Compile(IEnumerable<KernelSource> kernels, Configuration configuration)
    {
        var level = configuration == Configuration.Debug ? OptimizationLevel.Debug : OptimizationLevel.Release;
        var compilation = CSharpCompilation.Create(
            "Kernels",
            kernels.Select(kernel => CSharpSyntaxTree.ParseText($"{kernel}", path: $"seed {kernel.Seed}"))
                .Append(CSharpSyntaxTree.ParseText(Prelude)),
            References,
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, optimizationLevel: level));

        using var image = new MemoryStream();
        EmitResult result = compilation.Emit(image);
        Diagnostic? error = result.Diagnostics.FirstOrDefault(found => found.Severity == DiagnosticSeverity.Error);
        return error is null ? image.ToArray() : throw new InvalidSourceException($"{error}");
    }
}
