namespace Kiln.Graphics.Tests;

public class VulkanTests(VulkanRenderer renderer) : IClassFixture<VulkanRenderer>
{
    private const int Length = 1001;

    private readonly Device device = Device.All.First(device => device.Capabilities.DeviceUuid == renderer.DeviceUuid);

    private static int[] Multiples(int factor, int length = Length) =>
        [.. Enumerable.Range(0, length).Select(i => i * factor)];

    private static void AddIndices(DeviceArray<int> array) => array.Device.For(array.Length, i => array[i] += i);

    [Fact]
    public void AnExportedArrayCarriesDataBothWays()
    {
        using DeviceArray<int> array = device.AllocateExportable<int>(Length);
        using ExternalMemory memory = array.Export();
        using VulkanRenderer.Resource vertices = renderer.Import(memory);
        Assert.Equal(Multiples(0), renderer.Read(vertices, 0, Length));

        AddIndices(array);
        Assert.Equal(Multiples(1), renderer.Read(vertices, 0, Length));
        renderer.Write(vertices, 0, Multiples(5));
        AddIndices(array);
        Assert.Equal(Multiples(6), array.ToArray());
    }

    [Fact]
    public void AnImportedBufferCarriesDataBothWaysAtItsOffset()
    {
        using VulkanRenderer.Resource buffer = renderer.CreateExportable(4 * (Length + 4));
        renderer.Write(buffer, 0, [-1, -1, -1, .. Multiples(2), -1]);
        using ExternalMemory memory = renderer.Export(buffer, offset: 12);
        using DeviceArray<int> array = device.Import<int>(memory, Length);
        Assert.Equal(Multiples(2), array.ToArray());

        AddIndices(array);
        Assert.Equal([-1, -1, -1, .. Multiples(3), -1], renderer.Read(buffer, 0, Length + 4));
    }

    [Fact]
    public void ASliceTellsWhereItStarts()
    {
        using DeviceArray<int> array = device.AllocateExportable<int>(Length);
        DeviceArray<int> slice = array.Slice(7, 100);
        AddIndices(slice);
        using ExternalMemory memory = slice.Export();
        using VulkanRenderer.Resource buffer = renderer.Import(memory);
        Assert.Equal(Multiples(1, 100), renderer.Read(buffer, memory.Offset, 100));
    }

    [Fact]
    public async Task AStreamsWorkIsThereOnceItIsAwaited()
    {
        using DeviceArray<int> array = device.AllocateExportable<int>(Length);
        using ExternalMemory memory = array.Export();
        using VulkanRenderer.Resource buffer = renderer.Import(memory);
        using DeviceStream stream = device.CreateStream();
        for (int frame = 1; frame <= 3; frame++)
        {
            stream.For(Length, i => array[i] += i);
            await stream;
            Assert.Equal(Multiples(frame), renderer.Read(buffer, 0, Length));
        }
    }

    [Fact]
    public void EitherSideOutlivesTheOther()
    {
        DeviceArray<int> exported = device.AllocateExportable<int>(Length);
        AddIndices(exported);
        using ExternalMemory handle = exported.Export();
        exported.Dispose();
        using VulkanRenderer.Resource survivor = renderer.Import(handle);
        Assert.Equal(Multiples(1), renderer.Read(survivor, 0, Length));

        DeviceArray<int> imported;
        using (VulkanRenderer.Resource buffer = renderer.CreateExportable(4 * Length))
        using (ExternalMemory memory = renderer.Export(buffer))
        {
            renderer.Write(buffer, 0, Multiples(2));
            imported = device.Import<int>(memory, Length);
        }
        AddIndices(imported);
        Assert.Equal(Multiples(3), imported.ToArray());
        imported.Dispose();
    }

    [Fact]
    public void TheCpuWritesAMappedBufferInPlace()
    {
        using VulkanRenderer.Resource mapped = renderer.CreateMapped(4 * Length, out nint address);
        using VulkanRenderer.Resource vertices = renderer.CreateExportable(4 * Length);
        using DeviceArray<int> array = Device.Cpu.Import<int>(address, Length);
        array.CopyFrom(Multiples(4));
        AddIndices(array);
        renderer.Copy(vertices, mapped, 0, vertices, 0, 4 * Length);
        Assert.Equal(Multiples(5), renderer.Read(vertices, 0, Length));
    }
}
