using System.Reflection;
using System.Reflection.Metadata;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Emit;

namespace Kiln.Stress.Harness;

/// <summary>A loaded assembly whose source is edited while it runs, as under dotnet watch.</summary>
internal sealed class EditedProgram
{
    private string source;
    private CSharpCompilation compilation;
    private EmitBaseline baseline;

    public EditedProgram(string source)
    {
        this.source = source;
        Assembly[] references = [typeof(object).Assembly, Assembly.Load("System.Runtime"), typeof(Device).Assembly];
        compilation = CSharpCompilation.Create(
            "Edited", [CSharpSyntaxTree.ParseText(source)],
            references.Select(reference => MetadataReference.CreateFromFile(reference.Location)),
            new CSharpCompilationOptions(OutputKind.DynamicallyLinkedLibrary, concurrentBuild: false));
        using var image = new MemoryStream();
        AssertSucceeded(compilation.Emit(image));
        Assembly = Assembly.Load(image.ToArray());
        baseline = EmitBaseline.CreateInitialBaseline(
            compilation, ModuleMetadata.CreateFromImage(image.ToArray()), _ => default, _ => default, true);
    }

    public Assembly Assembly { get; }

    /// <summary>Replaces text, which changes or adds the members that are named as Type.Member.</summary>
    public void Edit(string old, string replacement, params string[] members)
    {
        Assert.Contains(old, source);
        source = source.Replace(old, replacement);
        CSharpCompilation edited =
            compilation.RemoveAllSyntaxTrees().AddSyntaxTrees(CSharpSyntaxTree.ParseText(source));
        SemanticEdit[] edits = Array.ConvertAll(members, name => Find(compilation, name) is { } before
            ? new SemanticEdit(SemanticEditKind.Update, before, Find(edited, name))
            : new SemanticEdit(SemanticEditKind.Insert, null, Find(edited, name)));

        using MemoryStream metadata = new(), il = new(), pdb = new();
        EmitDifferenceResult result = edited.EmitDifference(baseline, edits,
            symbol => edits.Any(
                edit => edit.OldSymbol == null && symbol.Equals(edit.NewSymbol, SymbolEqualityComparer.Default)),
            metadata, il, pdb, EmitDifferenceOptions.Default, CancellationToken.None);
        AssertSucceeded(result);
        (compilation, baseline) = (edited, result.Baseline!);
        MetadataUpdater.ApplyUpdate(Assembly, metadata.ToArray(), il.ToArray(), pdb.ToArray());
        TellHandlers();
    }

    private static ISymbol? Find(Compilation compilation, string name) => name.Split('.') is [var type, var member]
        ? compilation.GetTypeByMetadataName(type)!.GetMembers(member).SingleOrDefault()
        : throw new ArgumentException("A member is named as Type.Member.", nameof(name));

    private static void AssertSucceeded(EmitResult result) =>
        Assert.True(result.Success, string.Join('\n', result.Diagnostics));

    /// <summary>It is the tool that calls them, and not the runtime.</summary>
    private static void TellHandlers()
    {
        const BindingFlags AnyStatic = BindingFlags.Static | BindingFlags.Public | BindingFlags.NonPublic;
        foreach (Assembly assembly in (Assembly[])[typeof(object).Assembly, typeof(Device).Assembly])
        {
            foreach (var handler in assembly.GetCustomAttributes<MetadataUpdateHandlerAttribute>())
                handler.HandlerType.GetMethod("ClearCache", AnyStatic, [typeof(Type[])])?.Invoke(null, [null]);
        }
    }
}
