using System.Numerics;
using Kiln.Tests.FSharp;

namespace Kiln.Tests.Faults;

/// <summary>
/// Mistakes that compilers for GPUs are known to make, where no other test looks for them. docs/testing.md has the
/// whole list.
/// </summary>
public partial class KnownFaultTests
{
    private class Holder
    {
        protected readonly int[] Inherited = Ints(N, 1);

        public int[] Values => Inherited;
    }

    private sealed class Heir : Holder
    {
        public readonly bool[] Own = new bool[N];

        public void Update(Launcher run) => run.For(N, i => Own[i] = (Inherited[i] /= 3) > 0);
    }

    [Theory, EachDevice]
    public void AnInheritedArrayIsWrittenBack(Device device) => device.MatchesClr(run =>
    {
        Heir[] heirs = [new(), new()];
        heirs[0].Update(run);
        run.For(N, i => heirs[i % 2].Values[i] += i);
        return heirs;
    });

    [Theory, EachDevice]
    public void ANarrowStoreLeavesTheRestOfItsWordToOtherItems(Device device) => device.MatchesClr(run =>
    {
        (byte[] captured, short[] halves) = (Bytes(129, 1), new short[129]);
        using DeviceArray<byte> resident = run.Device.Upload(Bytes(131, 2));
        DeviceArray<byte> odd = resident.Slice(1, 128);
        run.Device.Launch(2, 64, group =>
        {
            int i = group.GlobalIndex;
            SharedArray<byte> shared = group.Shared<byte>(64);
            shared[group.LocalIndex] = (byte)(captured[i] + 1);
            group.Barrier();
            if (i % 5 != 0)
                (captured[i], halves[i], odd[i]) = (shared[63 - group.LocalIndex], (short)-i, (byte)~i);
        });
        return (captured, halves, resident.ToArray());
    });

    [Theory, EachDevice]
    public void SignsComeFromTheRightPlace(Device device) => device.MatchesClr(run =>
    {
        byte[] bytes = Make(N, i => (byte)(117 + i));
        float[] x = Floats(N, 1, -9, 9);
        var o = new (float, double, long, uint, int, float, double, int)[N];
        run.For(N, i =>
        {
            (byte b, float sign) = (bytes[i], x[N - 1 - i]);
            o[i] = (b, b, b, Math.Min((uint)(b - 200), 7), (sbyte)b / 5 + (sbyte)b % 7, MathF.CopySign(x[i], sign),
                Math.CopySign(b, sign), int.CopySign(b, (int)sign));
        });
        return o;
    });

    [Theory, EachDevice]
    public void CheckedArithmeticDoesNotWrap(Device device)
    {
        foreach (int operation in (int[])[0, 1, 2, 3])
        {
            device.ThrowsLikeClr<OverflowException>(run =>
            {
                var o = new long[N];
                run.For(N, i => o[i] = checked(operation switch
                {
                    0 => int.MaxValue - 137 + i,
                    1 => 137u - (uint)i,
                    2 => long.MaxValue / 137 * i,
                    _ => (byte)(118 + i),
                }));
            });
        }
    }

    private static string ConvertWithoutDoubles(string id)
    {
        Device.Get(id).MatchesClr(run =>
        {
            ulong[] x = [.. EdgeLongs.Select(value => (ulong)value), .. Bits(Few, 1)];
            var o = new (float, float, uint)[x.Length];
            run.For(x.Length, i => o[i] = ((uint)x[i], x[i], (uint)(float)(uint)x[i]));
            return o;
        });
        return "passed";
    }

    // IL converts an unsigned integer to a float by way of a double.
    [Theory, EachDevice]
    public void UnsignedIntegersBecomeFloatsWithoutDoubles(Device device) =>
        Assert.Equal("passed", ChildProcess.Run(ConvertWithoutDoubles, device.Id, ("KILN_SHADER_WITHOUT", "doubles")));

    [Theory, EachDevice]
    public void InclusiveRangesOfFSharpMakeEveryTrip(Device device) =>
        device.MatchesClr(run => Imperative.CountedLoops(run.For));

    [Theory, EachDevice]
    public void AnEmptyViewTakesNoWrite(Device device)
    {
        using DeviceArray<int> array = device.Upload(Make(N, i => i));
        using DeviceStream stream = device.CreateStream();
        foreach (DeviceArray<int> empty in (DeviceArray<int>[])[array.Slice(0, 0), array.Slice(7, 0), array.Slice(N)])
        {
            device.For(Few, _ => empty.AsSpan().Fill(-1));
            empty.CopyFrom([]);
            stream.Copy<int>([], empty);
            stream.Copy(array.Slice(3, 0), empty);
        }
        Assert.Equal(Make(N, i => i), array.ToArray());
    }

    [Theory, EachDevice]
    public void ARangeAboveTwoToThe30IsCounted(Device device)
    {
        const int Count = (1 << 30) + 77;
        Assert.Equal(Make(77, i => (1 << 30) + i), device.Range(Count).Skip(1 << 30).ToArray());
        if (device == Device.Cpu || device.Capabilities.IsHardwareGpu)
            Assert.Equal(Count / 2, device.Range(Count).Count(i => (i & 1) == 1));
    }

    [Theory, EachDevice]
    public void VectorsOfThreeFloatsHaveNoFourth(Device device) => device.MatchesClr(run =>
    {
        Vector3[] points = Make(N + 1, i => new Vector3(i, -i, 0.5f * i));
        run.For(N, i =>
        {
            if (i % 2 == 0)
                points[i] = Vector3.Cross(points[i] + Vector3.One, points[i + 1]) / 2;
        });
        return points;
    });
}
