using System.Runtime.InteropServices;

// The structs of include/kiln/kiln.h. The library writes some of their fields.
#pragma warning disable CS0649

namespace Kiln.Interop;

internal enum Status { Ok, Faulted, CompileError, DeviceError, ArgumentError, InternalError, ClrError }

internal unsafe struct NativeDeviceInfo
{
    public byte* Id, Name;
    public long MemoryBytes;
    public int ComputeUnits, Lanes, IsHardwareGpu;
    public int MaxGroupSize, MaxSharedBytes, SubgroupSize;
    public int IsIntegrated, SharesHostMemory, LacksDoubles, LacksWideAtomics, FlushesFloats, FlushesDoubles;
    public long MaxAllocationBytes;
}

internal readonly record struct NativeRequest(
    int Rank, int LongIndex, int FastMath, int BoundsChecks, int StackLimit, int VectorWidth,
    int GroupWidth, int GroupHeight, int GroupDepth);

internal readonly record struct NativeRegion(nint Address, ulong Bytes, nint Buffer);

internal unsafe struct NativeLaunch
{
    public long Width, Height, Depth;
    public ulong* Arguments;
    public NativeRegion* Regions;
    public NativeHeapUse* Heap;
    public NativeWatch* Watch;
}

internal unsafe struct NativeWatch
{
    public int IsCancelled;
    public delegate* unmanaged<nint, double, void> Report;
    public nint Context;
}

internal unsafe struct NativeFault
{
    public long X, Y, Z;
    public ulong Site;
    public fixed ulong Words[24];
}

/// <summary>Bytes that the other side owns. Reading moves through them, as src/support/bytes.h does.</summary>
internal unsafe struct NativeBytes
{
    public byte* Data;
    public long Size;

    public int ReadInt() => MemoryMarshal.Read<int>(Take(sizeof(int)));

    public ReadOnlySpan<T> ReadList<T>() where T : unmanaged =>
        MemoryMarshal.Cast<byte, T>(Take(ReadInt() * sizeof(T)));

    private ReadOnlySpan<byte> Take(int count)
    {
        ReadOnlySpan<byte> taken = new ReadOnlySpan<byte>(Data, (int)Size)[..count];
        Data += count;
        Size -= count;
        return taken;
    }
}
