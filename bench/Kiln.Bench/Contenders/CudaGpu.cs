using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Bench.Contenders;

/// <summary>The primary context of a GPU, used without Kiln. It lives as long as the process.</summary>
internal sealed unsafe partial class CudaGpu
{
    public const string Library = "libcuda.so.1";
    private const int ComputeCapabilityMajor = 75, ComputeCapabilityMinor = 76;
    private const uint NonBlockingStream = 1;

    private readonly nint context;

    public CudaGpu(int ordinal)
    {
        Ordinal = ordinal;
        Check(cuInit(0));
        Check(cuDeviceGet(out int device, ordinal));
        Check(cuDeviceGetAttribute(out int major, ComputeCapabilityMajor, device));
        Check(cuDeviceGetAttribute(out int minor, ComputeCapabilityMinor, device));
        Architecture = 10 * major + minor;
        Check(cuDevicePrimaryCtxRetain(out context, device));
        MakeCurrent();
        Check(cuStreamCreate(out nint stream, NonBlockingStream));
        Stream = stream;
    }

    public int Ordinal { get; }

    /// <summary>90 for sm_90.</summary>
    public int Architecture { get; }

    public nint Stream { get; }

    /// <summary>The GPU's time between two events, which surround what <paramref name="work"/> queues.</summary>
    public static TimeSpan TimeWithEvents(nint stream, Action work)
    {
        Check(cuEventCreate(out nint start, 0));
        Check(cuEventCreate(out nint end, 0));
        Check(cuEventRecord(start, stream));
        work();
        Check(cuEventRecord(end, stream));
        Check(cuEventSynchronize(end));
        Check(cuEventElapsedTime(out float milliseconds, start, end));
        Check(cuEventDestroy_v2(start));
        Check(cuEventDestroy_v2(end));
        return TimeSpan.FromMilliseconds(milliseconds);
    }

    public static void MakeCurrent(nint context) => Check(cuCtxSetCurrent(context));

    public static nint LoadModule(string ptx)
    {
        Check(cuModuleLoadData(out nint module, ptx));
        return module;
    }

    public static nint GetFunction(nint module, string name)
    {
        Check(cuModuleGetFunction(out nint function, module, name));
        return function;
    }

    public void MakeCurrent() => MakeCurrent(context);

    public void Launch(nint function, (int X, int Y) grid, (int X, int Y) block, ReadOnlySpan<nint> parameters) =>
        Check(cuLaunchKernel(function, grid.X, grid.Y, 1, block.X, block.Y, 1, 0, Stream, parameters, 0));

    public void Synchronize() => Check(cuStreamSynchronize(Stream));

    /// <summary>Device memory with blocking copies.</summary>
    public sealed class Memory<T> : IDisposable where T : unmanaged
    {
        private readonly CudaGpu gpu;
        private readonly nint bytes;

        public Memory(CudaGpu gpu, int length)
        {
            this.gpu = gpu;
            bytes = (nint)length * sizeof(T);
            Check(cuMemAlloc_v2(out nint address, bytes));
            Address = address;
        }

        public nint Address { get; }

        public void CopyFrom(ReadOnlySpan<T> source)
        {
            fixed (T* host = source)
            {
                Check(cuMemcpyHtoDAsync_v2(Address, host, bytes, gpu.Stream));
                gpu.Synchronize();
            }
        }

        public void CopyTo(Span<T> destination)
        {
            fixed (T* host = destination)
            {
                Check(cuMemcpyDtoHAsync_v2(host, Address, bytes, gpu.Stream));
                gpu.Synchronize();
            }
        }

        public T[] ToArray()
        {
            var elements = new T[bytes / sizeof(T)];
            CopyTo(elements);
            return elements;
        }

        public void Dispose() => Check(cuMemFree_v2(Address));
    }

    private static void Check(int result, [CallerArgumentExpression(nameof(result))] string call = "")
    {
        if (result != 0)
            throw new InvalidOperationException($"{call} failed with CUDA error {result}.");
    }

    [LibraryImport(Library)] private static partial int cuInit(uint flags);
    [LibraryImport(Library)] private static partial int cuDeviceGet(out int device, int ordinal);
    [LibraryImport(Library)] private static partial int cuDeviceGetAttribute(out int value, int attribute, int device);
    [LibraryImport(Library)] private static partial int cuDevicePrimaryCtxRetain(out nint context, int device);
    [LibraryImport(Library)] private static partial int cuCtxSetCurrent(nint context);
    [LibraryImport(Library)] private static partial int cuStreamCreate(out nint stream, uint flags);
    [LibraryImport(Library)] private static partial int cuStreamSynchronize(nint stream);
    [LibraryImport(Library)] private static partial int cuEventCreate(out nint marker, uint flags);
    [LibraryImport(Library)] private static partial int cuEventRecord(nint marker, nint stream);
    [LibraryImport(Library)] private static partial int cuEventSynchronize(nint marker);
    [LibraryImport(Library)] private static partial int cuEventElapsedTime(out float time, nint start, nint end);
    [LibraryImport(Library)] private static partial int cuEventDestroy_v2(nint marker);
    [LibraryImport(Library)] private static partial int cuMemAlloc_v2(out nint address, nint bytes);
    [LibraryImport(Library)] private static partial int cuMemFree_v2(nint address);

    [LibraryImport(Library)]
    private static partial int cuMemcpyHtoDAsync_v2(nint destination, void* source, nint bytes, nint stream);

    [LibraryImport(Library)]
    private static partial int cuMemcpyDtoHAsync_v2(void* destination, nint source, nint bytes, nint stream);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int cuModuleLoadData(out nint module, string image);

    [LibraryImport(Library, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int cuModuleGetFunction(out nint function, nint module, string name);

    [LibraryImport(Library)]
    private static partial int cuLaunchKernel(
        nint function, int gridX, int gridY, int gridZ, int blockX, int blockY, int blockZ, int sharedBytes,
        nint stream, ReadOnlySpan<nint> parameters, nint extra);
}
