using System.Globalization;
using System.Reflection;
using Markdig;
using Markdig.Extensions.AutoIdentifiers;
using Markdig.Renderers.Html;
using Markdig.Syntax;

namespace Kiln.Manual;

/// <summary>One Markdown file of the manual, by its path from the project's root.</summary>
public sealed class Page(string name)
{
    public static readonly string Root = typeof(Page).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>()
        .Single(metadata => metadata.Key == "Root").Value!;

    public static IEnumerable<Page> All => Directory.GetFiles(Root, "*.md")
        .Concat(Directory.GetFiles(Path.Join(Root, "docs"), "*.md"))
        .Append(Path.Join(Root, "samples", "README.md"))
        .Select(file => new Page(Path.GetRelativePath(Root, file)));

    public string Name => name;

    public MarkdownDocument Document { get; } = Markdown.Parse(
        File.ReadAllText(Path.Join(Root, name)),
        new MarkdownPipelineBuilder().UsePipeTables().UseAutoIdentifiers(AutoIdentifierOptions.GitHub).Build());

    public IEnumerable<string?> Anchors =>
        Document.Descendants<HeadingBlock>().Select(heading => heading.GetAttributes().Id);

    /// <summary>The class in Given/ that has what this page's examples take for granted: GpuTuningPage, say.</summary>
    public Type? Given => Type.GetType(
        $"Kiln.Manual.Given.{CultureInfo.InvariantCulture.TextInfo.ToTitleCase(Stem).Replace("-", "")}Page");

    private string Stem => Path.GetFileNameWithoutExtension(name).ToLowerInvariant();

    /// <summary>The code blocks of one language, each with the number of its first line.</summary>
    public IEnumerable<(int Line, string Code)> Examples(string language) => Document.Descendants<FencedCodeBlock>()
        .Where(block => block.Info == language).Select(block => (block.Line + 2, $"{block.Lines}"));
}
