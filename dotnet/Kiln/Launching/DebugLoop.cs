using Kiln.Groups;

namespace Kiln.Launching;

/// <summary>The Debug device's launch: a plain loop on the CLR.</summary>
internal static class DebugLoop
{
    public static void Run(in Extent extent, Delegate body)
    {
        if (extent.HasGroups)
        {
            DebugGroup.Run(extent, body);
            return;
        }
        long x = 0, y = 0, z = 0;
        using var launch = new DebugLaunch();
        try
        {
            for (z = 0; z < extent.Depth; z++)
            {
                for (y = 0; y < extent.Height; y++)
                {
                    for (x = 0; x < extent.Width; x++)
                        RunItem(body, x, y, z);
                }
            }
        }
        // A filter that catches nothing lets the debugger stop where the exception was thrown.
        catch (Exception thrown) when (Label(thrown, extent.Index(x, y, z)))
        {
        }
    }

    private static void RunItem(Delegate body, long x, long y, long z)
    {
        switch (body)
        {
            case Action<int> item: item((int)x); break;
            case Action<long> item: item(x); break;
            case Action<int, int> item: item((int)x, (int)y); break;
            default: ((Action<int, int, int>)body)((int)x, (int)y, (int)z); break;
        }
    }

    private static bool Label(Exception thrown, object index)
    {
        thrown.Data[Extent.IndexKey] = index;
        return false;
    }
}
