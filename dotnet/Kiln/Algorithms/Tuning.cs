namespace Kiln.Algorithms;

/// <summary>How the algorithms' kernels are compiled and divided, whatever options the user's device has.</summary>
internal static class Tuning
{
    // These kernels have no code of the user's to verify, and some hand out work in the order in which groups start.
    private static readonly KernelOptions Plain = new() { Verify = false }, Scalar = Plain with { VectorWidth = 1 };

    /// <summary>Whether the device wants a few long items, and not many short ones.</summary>
    public static bool HasFewThreads(this Device device) => device.MemoryHandle == Device.Cpu.Handle;

    /// <summary>For kernels in which each item is one thread's whole share.</summary>
    public static Device OneItemPerThread(this Device device) => device.With(Scalar);

    /// <summary>For kernels whose indices follow from arguments that the host has checked.</summary>
    public static Device Unchecked(this Device device, int vectorWidth = 0) =>
        device.With(Plain with { BoundsChecks = false, VectorWidth = vectorWidth });

    /// <summary>The same, with the user's token and progress, for work that loses no input if it stops.</summary>
    public static Device Cancellable(this Device device, int vectorWidth = 0) =>
        device.Unchecked(vectorWidth).Watched(device.Options.CancellationToken, device.Options.Progress);

    /// <summary>Enough chunks to balance the CPU's threads, unless that makes them shorter than given.</summary>
    public static int ChunksOf(this Device device, long length, int shortest) =>
        (int)Math.Clamp(length / shortest, 1, 4 * device.Capabilities.ComputeUnits);

    /// <summary>One of several chunks of equal length.</summary>
    public static Range Chunk(int chunk, int chunks, int length) =>
        (int)((long)length * chunk / chunks)..(int)(length * (chunk + 1L) / chunks);

    public static int DivideUp(int count, int size) => (int)(((uint)count + (uint)size - 1) / (uint)size);
}
