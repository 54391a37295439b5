using System.Text.RegularExpressions;

namespace Kiln.Fuzz;

/// <summary>Counts the kernels that reach each of the CPU's transformations, by their traces in KILN_DUMP.</summary>
internal sealed class Coverage(string folder)
{
    private static readonly (string Name, string File, string Trace)[] Transformations =
    [
        ("interior without edges or checks", "*-interior.ll", @"@kiln_guard[^}]*icmp"),
        ("versioned loops", "*-version-loops.ll", "kiln.loop.checked"),
        ("stacked rows", "*-vectorize.ll", "@kiln_stacked_rows"),
        ("specialisation", "specialized-*-vectorize.ll", "define"),
        ("a rival width", "rival-*-vectorize.ll", "define"),
        ("merged latches", "*-merge-latches.ll", "define"),
        ("streamed stores", "*-vectorize.ll", "!nontemporal"),
        ("prefetch of indirect loads", "*-vectorize.ll", @"^(?![\s\S]*!kiln\.row)[\s\S]*llvm\.prefetch"),
        ("deferred atomics", "*-vectorize.ll", @"in\.use"),
        ("cached gathers", "*-vectorize.ll", @"%cache"),
        ("tables", "*-vectorize.ll", @"!kiln\.table"),
        ("vectorised row loops", "*-vectorize.ll", "llvm.loop.isvectorized"),
        ("unrolled row loops", "*-vectorize.ll", "%xtraiter"),
        ("gathered rows", "*-vectorize.ll", "%row.load"),
        ("scattered rows", "*-vectorize.ll", "%row.store"),
        ("gathered packed fields", "*-vectorize.ll", "%packed.load"),
        ("scattered packed fields", "*-vectorize.ll", "%packed.store"),
        ("division of longs", "*-vectorize.ll", "0x3FEFFFFFFFFFFFF8"),
        ("128 items at once", "*-vectorize.ll", "<128 x (float|double|i64)>"),
    ];

    private readonly int[] _counts = new int[Transformations.Length];

    public static Coverage OfDumps() =>
        Environment.GetEnvironmentVariable("KILN_DUMP") is [_, ..] dumps
        && Directory.CreateDirectory(dumps).GetFileSystemInfos() is []
            ? new(dumps)
            : throw new ArgumentException("To count traces, KILN_DUMP must name an empty folder.");

    /// <summary>Looks at the files that have appeared since the last call, and deletes them.</summary>
    public void CountKernel()
    {
        foreach (var (index, (_, pattern, trace)) in Transformations.Index())
        {
            if (Directory.EnumerateFiles(folder, pattern).Any(file => Regex.IsMatch(File.ReadAllText(file), trace)))
                _counts[index]++;
        }
        Array.ForEach(Directory.GetFiles(folder), File.Delete);
    }

    public override string ToString() =>
        string.Join('\n', _counts.Zip(Transformations, (count, transformation) => $"{count,6} {transformation.Name}"));
}
