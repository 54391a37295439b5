using Markdig.Syntax;
using Markdig.Syntax.Inlines;

namespace Kiln.Manual;

public class LinkTests
{
    private static IEnumerable<(string From, string File, string? Anchor)> Links =>
        from page in Page.All
        from link in page.Document.Descendants<LinkInline>()
        where !link.Url!.Contains("://")
        let parts = link.Url!.Split('#')
        let file = parts[0] == "" ? page.Name : Path.Join(Path.GetDirectoryName(page.Name), parts[0])
        select ($"{page.Name}:{link.Line + 1}", Path.GetFullPath(file, Page.Root), parts.ElementAtOrDefault(1));

    [Fact]
    public void LinksLeadSomewhere() => Assert.Empty(Links.Where(link =>
        !Path.Exists(link.File) ||
        (link.Anchor is not null &&
            !new Page(Path.GetRelativePath(Page.Root, link.File)).Anchors.Contains(link.Anchor)))
        .Select(link => $"{link.From} to {Path.GetFileName(link.File)}#{link.Anchor}"));

    [Fact]
    public void TheReadmeListsEveryPage() => Assert.Empty(Directory.GetFiles(Path.Join(Page.Root, "docs"), "*.md")
        .Except(Links.Where(link => link.From.StartsWith("README.md:")).Select(link => link.File))
        .Select(Path.GetFileName));
}
