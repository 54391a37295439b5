using System.ComponentModel;
using System.Runtime.InteropServices;

[assembly: System.Runtime.Versioning.SupportedOSPlatform("linux")]

namespace Kiln.Stress.Harness;

/// <summary>What Linux says of this process, and the limits that it can set on itself.</summary>
internal static unsafe partial class Host
{
    public const long MiB = 1 << 20;

    public enum Resource { FileSize = 1, CoreSize = 4, AddressSpace = 9 }

    /// <summary>The resident bytes once all garbage is gone.</summary>
    public static long SettledBytes()
    {
        Collect(4);
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
        _ = malloc_trim(0);
        return Environment.WorkingSet;
    }

    public static long AddressSpaceBytes => Status("VmSize") * 1024;

    public static long PeakResidentBytes => Status("VmHWM") * 1024;

    public static int Threads => (int)Status("Threads");

    /// <summary>The bytes of code that no file holds: those of the CPU's kernels, as the CLR maps its own.</summary>
    public static long KernelCodeBytes => File.ReadLines("/proc/self/maps")
        .Select(line => line.Split([' ', '-'], StringSplitOptions.RemoveEmptyEntries))
        .Where(columns => columns is [_, _, "r", "xp", _, _, "0"])
        .Sum(columns => Convert.ToInt64(columns[1], 16) - Convert.ToInt64(columns[0], 16));

    public static void Collect(int times = 1)
    {
        for (int i = 0; i < times; i++)
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    /// <summary>Sets the soft limit, which -1 lifts again.</summary>
    public static void Limit(Resource resource, long value)
    {
        long* softAndHard = stackalloc long[] { value, -1 };
        if (setrlimit(resource, softAndHard) != 0)
            throw new Win32Exception();
    }

    /// <summary>Makes a write beyond <see cref="Resource.FileSize"/> fail, or else end the process.</summary>
    public static void SurviveOversizeWrites(bool survives) => signal(FileSizeSignal, survives ? 1 : 0);

    public static int FileSizeSignal => 25;

    /// <summary>Lets other threads run for a while after the exit handlers that are registered from now on.</summary>
    public static void LingerAtExit(int microseconds) =>
        _ = __cxa_atexit(NativeLibrary.GetExport(NativeLibrary.GetMainProgramHandle(), "usleep"), microseconds, 0);

    private static long Status(string name) => long.Parse(File.ReadLines("/proc/self/status")
        .First(line => line.StartsWith(name)).Split([' ', '\t'], StringSplitOptions.RemoveEmptyEntries)[1]);

    [LibraryImport("libc", SetLastError = true)]
    private static partial int setrlimit(Resource resource, long* limits);

    [LibraryImport("libc")]
    private static partial nint signal(int number, nint handler);

    [LibraryImport("libc")]
    private static partial int __cxa_atexit(nint handler, nint argument, nint library);

    [LibraryImport("libc")]
    private static partial int malloc_trim(nuint kept);
}
