using System.CommandLine;
using Kiln.Interop;

namespace Kiln.Cli.Commands;

internal sealed class CacheCommand : Command
{
    public CacheCommand()
        : base("cache", "Show where compiled kernels are kept, and how many there are. KILN_CACHE sets the folder.")
    {
        SetAction(command => Run(command, clears: false));
        var clear = new Command("clear", "Delete the cached kernels, and no other file.");
        clear.SetAction(command => Run(command, clears: true));
        Add(clear);
    }

    private static unsafe void Run(ParseResult command, bool clears)
    {
        _ = Device.Cpu; // Reports a missing library.
        NativeCacheInfo cache;
        Native.Check(Native.DescribeCache(clears ? 1 : 0, &cache));
        string? folder = cache.Folder == null ? null : Native.Text(cache.Folder);
        if (clears && cache.Entries > 0)
            throw new UsageException($"{Report.Count(cache.Entries, "file")} in {folder} could not be deleted.");
        string size = $"{cache.Bytes >> 10:N0} KiB of {cache.ByteLimit >> 20} MiB";
        Report.Print(command, new { folder, cache.Entries, cache.Bytes, cache.ByteLimit },
            [folder == null ? "The cache is off." : $"{folder}: {Report.Count(cache.Entries, "file")}, {size}"]);
    }
}
