using System.Runtime.InteropServices;

namespace Kiln.Tests.Harness;

/// <summary>The CLR as a reference for a device that may take subnormal numbers as zero.</summary>
public static class Subnormals
{
    public static bool MayFlush(this Device device) => !device.Capabilities.HasSubnormalFloats
        || (device.Capabilities.HasDoubles && !device.Capabilities.HasSubnormalDoubles);

    /// <summary>Runs <paramref name="work"/> with this thread's processor flushing subnormal operands and results.</summary>
    public static void Flushing(Action work)
    {
        // The words of glibc's fenv_t: MXCSR is the last on x86-64, and FPCR the first on Arm.
        uint[] usual = new uint[8];
        Marshal.ThrowExceptionForHR(GetEnvironment(usual));
        uint[] flushing = [.. usual];
        if (RuntimeInformation.ProcessArchitecture == Architecture.X64)
            flushing[7] |= 0x8040;
        else
            flushing[0] |= 1 << 24;
        Marshal.ThrowExceptionForHR(SetEnvironment(flushing));
        try
        {
            work();
        }
        finally
        {
            Marshal.ThrowExceptionForHR(SetEnvironment(usual));
        }
    }

    [DllImport("libm.so.6", EntryPoint = "fegetenv")]
    private static extern int GetEnvironment([Out] uint[] environment);

    [DllImport("libm.so.6", EntryPoint = "fesetenv")]
    private static extern int SetEnvironment(uint[] environment);
}
