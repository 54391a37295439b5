using System.Numerics;
using System.Runtime.InteropServices;
using Microsoft.Win32.SafeHandles;

namespace Kiln.Tests.Memory;

/// <summary>Kiln's side of sharing memory. Kiln.Graphics.Tests has Vulkan and OpenGL on the other.</summary>
public unsafe class SharingTests
{
    private const ExternalMemoryTypes OpaqueFd = ExternalMemoryTypes.OpaqueFd;

    private static void AddIndices(DeviceArray<int> array) => array.Device.For(array.Length, i => array[i] += i);

    private static bool Exports(Device device) => device.Capabilities.ExportTypes.HasFlag(OpaqueFd);

    /// <summary>NVIDIA documents only the import of other APIs' memory, so this leaves its cards out.</summary>
    private static bool ImportsItsOwn(Device device) =>
        Exports(device) && (device.IsShaderDevice() || !device.Capabilities.IsHardwareGpu);

    private static void AssertRefuses<TException>(string words, Func<object> action) where TException : Exception =>
        Assert.Contains(words, Assert.Throws<TException>(action).Message);

    private static int OpenFiles() => Directory.GetFiles("/proc/self/fd").Length;

    [Theory, EachDevice]
    public void AnImportSeesTheSameElementsAndOutlivesTheExport(Device device)
    {
        if (!Exports(device))
        {
            AssertRefuses<NotSupportedException>(
                $"{device.Id} cannot export memory of type OpaqueFd", () => device.AllocateExportable<int>(1));
            return;
        }
        DeviceArray<int> array = device.AllocateExportable<int>(103);
        Assert.Equal(new int[103], array.ToArray());
        using ExternalMemory memory = array.Slice(3).Export();
        Assert.Equal((OpaqueFd, 12, device.Capabilities.DeviceUuid), (memory.Type, memory.Offset, memory.DeviceUuid));
        Assert.InRange(memory.Size, 412, 2 << 20);
        if (!ImportsItsOwn(device))
            return;

        using DeviceArray<int> imported = device.Import<int>(memory, 100);
        AddIndices(imported);
        Assert.Equal([0, 0, 0, .. Enumerable.Range(0, 100)], array.ToArray());
        AddIndices(array.Slice(3));
        array.Dispose();
        memory.Dispose();
        Assert.Equal(Enumerable.Range(0, 100).Select(i => 2 * i), imported.ToArray());
    }

    [Theory, EachDevice]
    public void BadRequestsAreRefusedWithTheirCause(Device device)
    {
        using DeviceArray<int> ordinary = device.Allocate<int>(4);
        AssertRefuses<InvalidOperationException>("AllocateExportable", ordinary.Export);
        AssertRefuses<ArgumentException>(
            "not HostPointer", () => device.AllocateExportable<int>(1, ExternalMemoryTypes.HostPointer));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.AllocateExportable<int>(-1));

        using var folder = new TemporaryFolder();
        using SafeFileHandle file =
            File.OpenHandle(Path.Combine(folder.Path, "empty"), FileMode.Create, FileAccess.ReadWrite);
        Assert.Throws<ArgumentOutOfRangeException>(() => new ExternalMemory(file, 0));
        Assert.Throws<ArgumentOutOfRangeException>(() => new ExternalMemory(file, 64) { Offset = 65 });
        Assert.Throws<ArgumentException>(() => new ExternalMemory(new SafeFileHandle(-1, ownsHandle: false), 64));
        if (!device.Capabilities.ImportTypes.HasFlag(OpaqueFd))
        {
            AssertRefuses<NotSupportedException>(
                "cannot import", () => device.Import<int>(new ExternalMemory(file, 64), 1));
            return;
        }
        AssertRefuses<ArgumentOutOfRangeException>(
            "do not fit in 64 bytes", () => device.Import<int>(new ExternalMemory(file, 64) { Offset = 4 }, 16));
        AssertRefuses<ArgumentException>(
            "multiple of 16", () => device.Import<Vector4>(new ExternalMemory(file, 64) { Offset = 8 }, 1));
        AssertRefuses<ArgumentException>(
            $"{device.Id} is of {device.Capabilities.DeviceUuid}",
            () => device.Import<int>(new ExternalMemory(file, 64) { DeviceUuid = Guid.AllBitsSet }, 1));
        AssertRefuses<DeviceException>(
            "could not import", () => device.Import<int>(new ExternalMemory(file, 1 << 16), 1));
        if (!Exports(device))
            return;

        Assert.Throws<DeviceException>(() => device.AllocateExportable<long>(device.Capabilities.MemoryBytes));
        Assert.Throws<DeviceException>(() => device.AllocateExportable<long>(long.MaxValue));
        DeviceArray<byte> empty = device.AllocateExportable<byte>(0);
        using ExternalMemory memory = empty.Export();
        using var detached = new SafeFileHandle(memory.DetachHandle(), ownsHandle: true);
        Assert.Throws<ObjectDisposedException>(() => memory.DetachHandle());
        Assert.Throws<ObjectDisposedException>(() => device.Import<byte>(memory, 0));
        empty.Dispose();
        Assert.Throws<ObjectDisposedException>(empty.Export);
    }

    private static string CountLeakedFiles(string id)
    {
        Device device = Device.Get(id);
        int before = 0;
        for (int round = 0; round < 20; round++)
        {
            before = round == 1 ? OpenFiles() : before;
            using DeviceArray<byte> array = device.AllocateExportable<byte>(3);
            using ExternalMemory memory = array.Export();
            using DeviceArray<byte> imported = device.Import<byte>(memory, 3);
            array.CopyFrom([1, 2, 3]);
            Assert.Equal([1, 2, 3], imported.ToArray());
        }
        return $"{OpenFiles() - before}";
    }

    [Theory, EachDevice]
    public void NoDescriptorLeaks(Device device)
    {
        if (ImportsItsOwn(device))
            Assert.Equal("0", ChildProcess.Run(CountLeakedFiles, device.Id));
        else
            Assert.False(device.Capabilities.ExportTypes.HasFlag(ExternalMemoryTypes.HostPointer));
    }

    [Theory, EachDevice]
    public void OnlyTheCpuImportsTheHostsMemory(Device device)
    {
        int* elements = stackalloc int[] { 10, 20, 30, 40 };
        var address = (nint)elements;
        Assert.Equal(device == Device.Cpu, device.Capabilities.ImportTypes.HasFlag(ExternalMemoryTypes.HostPointer));
        if (device != Device.Cpu)
        {
            AssertRefuses<NotSupportedException>("of type HostPointer", () => device.Import<int>(address, 3));
            return;
        }
        foreach (Device host in (Device[])[device, Device.Debug])
        {
            using DeviceArray<int> array = host.Import<int>(address, 3);
            AddIndices(array);
        }
        Assert.Equal([10, 22, 34, 40], new Span<int>(elements, 4).ToArray());
        AssertRefuses<ArgumentException>("multiple of 4", () => device.Import<int>(address + 2, 1));
        Assert.Throws<ArgumentNullException>(() => device.Import<int>(0, 1));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.Import<int>(address, long.MaxValue));
    }

    /// <summary>The heap aligns to 8 bytes, and kernels count on 16 for a device array of these.</summary>
    [Fact]
    public void ASpanOfWideElementsIsSortedWhereverItStarts()
    {
        var words = new long[201];
        for (int start = 0; start < 2; start++)
        {
            Span<Int128> keys = MemoryMarshal.Cast<long, Int128>(words.AsSpan(start, 200));
            for (int i = 0; i < keys.Length; i++)
                keys[i] = keys.Length - i;
            Device.Cpu.Sort(keys);
            Assert.Equal(Enumerable.Range(1, 100).Select(i => (Int128)i), keys.ToArray());
        }
    }
}
