using System.Reflection;
using Kiln.Clr;
using Kiln.Launching;

namespace Kiln.Cli.Finding;

/// <summary>A kernel in a program's code.</summary>
/// <param name="Source">The user's method: a lambda, or a struct's Execute.</param>
/// <param name="Body">What is compiled, which is the source or calls it.</param>
/// <param name="Shape">Gives the indices and the size of groups.</param>
internal sealed record FoundKernel(MethodInfo Source, MethodInfo Body, Extent Shape)
{
    /// <summary>Null for a lambda.</summary>
    public Type? Struct { get; init; }

    /// <summary>The delegate that a probe calls.</summary>
    public DelegateClass? Probed { get; init; }

    /// <summary>Whether the launch names the CPU, so that no other device will get the kernel.</summary>
    public bool IsForCpu { get; init; }

    /// <summary>Whether the size of its groups is not a constant, and the shape holds a stand-in.</summary>
    public bool HasUnknownSize { get; init; }

    public string Name => Struct != null ? DisplayNames.Of(Struct) : DisplayNames.Of(Source);

    public Position Position => Position.Of(Source, 0);

    public object[] Classes => Probed == null ? [] : [Probed];
}

/// <summary>A line of source, or only the assembly where no PDB tells more.</summary>
internal sealed record Position(string File, int? Line)
{
    public static Position Of(MethodBase method, int offset) => SourceLines.Find(method, offset) is var (path, line)
        ? new(path, line)
        : new(SourceLines.Origins.TryGetValue(method.Module.Assembly, out string? file)
            ? file
            : method.Module.ScopeName, null);

    /// <summary>In the form that MSBuild and editors understand.</summary>
    public override string ToString() => Line == null ? File : $"{File}({Line})";
}
