using System.Diagnostics;

namespace Kiln.Overrides;

/// <summary>A failed assertion ends the process on the CLR. In a kernel it is an exception.</summary>
internal static class DebugOverrides
{
    public static void Assert(bool condition) => Assert(condition, null);

    public static void Assert(bool condition, string? message) => Assert(condition, message, null);

    public static void Assert(bool condition, string? message, string? detailMessage)
    {
        if (!condition)
            throw new UnreachableException($"Debug.Assert failed. {message} {detailMessage}".TrimEnd());
    }
}
