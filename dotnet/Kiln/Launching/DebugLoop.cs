using Kiln.Groups;

namespace Kiln.Launching;

/// <summary>The Debug device's launch: a plain loop on the CLR.</summary>
internal static class DebugLoop
{
    public static void Run(Device device, in Extent extent, Delegate body) => Run(extent, body,
        Schedule.Forward(extent).StoppedBy(device.Options.CancellationToken)
            .ReportingTo(device.Options.Progress, extent));

    public static void Run(in Extent extent, Delegate body, Schedule schedule)
    {
        using var launch = new DebugLaunch(schedule.AddressOf);
        if (extent.HasGroups)
        {
            DebugGroup.Run(extent, body, schedule, launch);
            return;
        }
        foreach (long item in schedule.Units)
        {
            (long x, long y, long z) = Schedule.PositionOf(extent, item);
            try
            {
                RunItem(body, x, y, z);
            }
            // A filter that catches nothing lets the debugger stop where the exception was thrown.
            catch (Exception thrown) when (Label(thrown, extent.Index(x, y, z)))
            {
            }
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
