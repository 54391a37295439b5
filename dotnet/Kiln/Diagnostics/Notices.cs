using System.Collections.Concurrent;

namespace Kiln.Diagnostics;

/// <summary>
/// Tells on standard error that a diagnosis which was asked for is not being made. The launch goes on.
/// </summary>
internal static class Notices
{
    private static readonly ConcurrentDictionary<string, bool> Given = [];

    public static void Once(string notice)
    {
        if (Given.TryAdd(notice, true))
            Console.Error.WriteLine($"Kiln: {notice}");
    }
}
