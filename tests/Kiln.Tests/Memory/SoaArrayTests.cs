using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Kiln.Tests.Memory;

public class SoaArrayTests
{
    private record struct Particle(Vector3 Position, double Mass, bool IsAlive, short Kind);

    [StructLayout(LayoutKind.Explicit, Pack = 1)]
    private record struct Packed([field: FieldOffset(0)] byte Tag, [field: FieldOffset(1)] long Whole,
        [field: FieldOffset(7)] int Straddling);

    [InlineArray(70)]
    private struct Samples
    {
        private float first;
    }

    private record struct Large(Samples Samples, int Id, long Time);

    [StructLayout(LayoutKind.Sequential, Size = 1025)]
    private struct Huge;

    [Theory, EachDevice, DebugDevice]
    public void ElementsAreReadAndWrittenWhole(Device device)
    {
        foreach (int size in (int[])[0, 1, 64, 65, N])
        {
            Particle[] particles = Particles(size);
            using DeviceSoaArray<Particle> array = device.UploadSoa(particles);
            device.For(size, i => array[i] = Move(array[i]));
            Assert.Equal(particles.Select(Move), array.ToArray());
        }

        static Particle Move(Particle p) =>
            p.IsAlive ? p with { Position = p.Position * 2, Kind = 7 } : p with { Mass = 0 };
    }

    [Theory, EachDevice, DebugDevice]
    public void UnionsAndPackedFieldsKeepTheirBytes(Device device)
    {
        Packed[] elements = MemoryMarshal.Cast<byte, Packed>(Bytes(Few * Unsafe.SizeOf<Packed>(), 1)).ToArray();
        using DeviceSoaArray<Packed> array = device.UploadSoa(elements);
        Assert.Equal(elements, array.ToArray());
        Assert.Equal(elements.Select(element => element.Whole), array.Column<long>("Whole").ToArray());
        Assert.Contains("overlaps", Assert.Throws<ArgumentException>(() => array.Column<int>("Straddling")).Message);
    }

    [Theory, EachDevice, DebugDevice]
    public void SlicesAndColumnsAreViews(Device device)
    {
        Particle[] particles = Particles(N);
        using DeviceSoaArray<Particle> array = device.UploadSoa(particles);
        DeviceSoaArray<Particle> part = array.Slice(3).Slice(2, 2);
        part.Column<double>(nameof(Particle.Mass)).CopyFrom([-1.0, -2.0]);
        Assert.Equal([particles[5] with { Mass = -1 }, particles[6] with { Mass = -2 }], part.ToArray());
        Assert.Equal(particles.Select(p => p.Position.Y), array.Column<float>("Position.Y").ToArray());

        var thrown = Assert.Throws<IndexOutOfRangeException>(() => device.For(3, i => part[i] = default));
        Assert.Equal(2, thrown.Data[DeviceAssertions.IndexKey]);
        Assert.Equal(particles[7..], array.Slice(7).ToArray());
        array.Dispose();
        Assert.Throws<ObjectDisposedException>(() => part.ToArray());
    }

    [Theory, EachDevice]
    public void AKernelMovesOnlyTheFieldsThatItUses(Device device)
    {
        using DeviceSoaArray<Particle> p = device.AllocateSoa<Particle>(N);
        using DeviceSoaArray<Large> large = device.AllocateSoa<Large>(N);
        using DeviceArray<float> x = device.Allocate<float>(N);
        Assert.Equal(["load float", "store float"], Accesses(i => x[i] = p[i].Position.X));
        Assert.Equal(["load i16", "store double"], Accesses(i => p[i] = p[i] with { Mass = p[i].Kind }));
        Assert.Equal(["load i32", "store i64"], Accesses(i => large[i] = large[i] with { Time = large[i].Id }));

        IEnumerable<string> Accesses(Action<int> body) =>
            Regex.Matches(device.Inspect(body).Ir, @"\b(load|store) \w+(?=.*, ptr)").Select(match => match.Value);
    }

    [Theory, EachDevice]
    public void MistakesAreNamed(Device device)
    {
        using DeviceSoaArray<Particle> array = device.AllocateSoa<Particle>(2);
        using DeviceArray<Particle> foreign = Device.Debug.Allocate<Particle>(2);
        Assert.Contains("ToArray", Assert.Throws<InvalidOperationException>(() => array[0]).Message);
        Assert.Contains("lengths", Assert.Throws<ArgumentException>(() => array.CopyFrom(new Particle[3])).Message);
        Assert.Contains("debug", Assert.Throws<ArgumentException>(() => array.CopyTo(foreign)).Message);
        Assert.Contains("no field", Assert.Throws<ArgumentException>(() => array.Column<float>("Speed")).Message);
        Assert.Contains("Double", Assert.Throws<ArgumentException>(() => array.Column<float>("Mass")).Message);
        Assert.Contains("several", Assert.Throws<ArgumentException>(() => array.Column<Vector3>("Position")).Message);
        Assert.Contains("1,024", Assert.Throws<NotSupportedException>(() => device.AllocateSoa<Huge>(1)).Message);
        Assert.Throws<ArgumentOutOfRangeException>(() => array.Slice(1, 2));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.AllocateSoa<Particle>(-1));
    }

    private static Particle[] Particles(int count) =>
        Make(count, i => new Particle(new(i, -i, 0.5f * i), 1.0 / (i + 1), i % 3 == 0, (short)-i));
}
