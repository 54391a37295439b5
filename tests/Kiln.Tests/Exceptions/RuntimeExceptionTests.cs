using System.Numerics;

namespace Kiln.Tests.Exceptions;

/// <summary>Exceptions that the runtime and the base library raise.</summary>
public class RuntimeExceptionTests
{
    private readonly long[] _output = new long[N];

    [Theory, EachDevice]
    public void DivisionByZeroThrows(Device device)
    {
        device.ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => _output[i] = 1000 / (i - 77)));
        device.ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => _output[i] = (long)(9UL % (ulong)i)));
    }

    [Theory, EachDevice]
    public void DivisionByACapturedZeroThrows(Device device)
    {
        int zero = 0;
        device.ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => _output[i] = i > 100 ? i / zero : 0));
    }

    [Theory, EachDevice]
    public void TheLeastIntegerByMinusOneOverflows(Device device)
    {
        int minusOne = -1;
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = (int.MinValue + i) / minusOne));
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = (long.MinValue + i) % minusOne));
    }

    [Theory, EachDevice]
    public void CheckedOperationsThrow(Device device)
    {
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = checked(i * i * i * 900)));
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = checked((sbyte)i)));
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = checked((int)(1.0 / (i - 5)))));
    }

    [Theory, EachDevice]
    public void ANullArrayThrows(Device device)
    {
        int[] none = null!;
        int[,] noGrid = null!;
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => none[i] = i));
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _output[i] = i == 99 ? none.Length : 0));
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _output[i] = noGrid[i, 0]));
    }

    private sealed class Node
    {
        public Node Next = null!;
        public int Value = 1;

        public int Constant() => 5;
    }

    [Theory, EachDevice]
    public void ANullObjectThrows(Device device)
    {
        var node = new Node();
        string text = null!;
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _output[i] = node.Next.Next.Value));
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _output[i] = node.Next.Constant()));
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _output[i] = text.Length));
    }

    [Theory, EachDevice]
    public void ANullObjectThatIsTestedFirstDoesNotThrow(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        foreach (Node? node in new[] { null, new Node(), new Node { Next = new Node { Value = 9 } } })
            run.For(N, i => o[i] = o[i] * 10 + (node?.Next?.Value ?? (node is null ? 2 : 3)));
        return o;
    });

    [Theory, EachDevice]
    public void AnEmptyNullableThrows(Device device)
    {
        int?[] values = Make(N, i => i == 64 ? null : (int?)i);
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(N, i => _output[i] = values[i]!.Value));
    }

    [Theory, EachDevice]
    public void SlicesAreChecked(Device device)
    {
        var a = new int[N];
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run => run.For(N, i => _output[i] = a.AsSpan(i, 2).Length));
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run => run.For(N, i => _output[i] = a.AsSpan()[3..i].Length));
        device.ThrowsLikeClr<ArgumentException>(run => run.For(N, i => a.AsSpan(0, i).CopyTo(stackalloc int[N - 2])));
    }

    [Theory, EachDevice]
    public void MathRejectsWhatItRejectsOnTheClr(Device device)
    {
        device.ThrowsLikeClr<ArgumentException>(run => run.For(N, i => _output[i] = Math.Clamp(5, i, 100)));
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = Math.Abs(int.MinValue + i)));
        device.ThrowsLikeClr<ArithmeticException>(run => run.For(N, i => _output[i] = Math.Sign(MathF.Sqrt(99 - i))));
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run =>
            run.For(N, i => _output[i] = (long)Math.Round(0.5, i)));
    }

    [Theory, EachDevice]
    public void LibraryMethodsNameTheirBadArgument(Device device)
    {
        var bytes = new byte[N];
        device.ThrowsLikeClr<ArgumentException>(run => run.For(N, i => _output[i] = BitConverter.ToInt32(bytes, i)));
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run =>
            run.For(N, i => _output[i] = (long)Vector3.One[i / 46]));
        device.ThrowsLikeClr<OverflowException>(run => run.For(N, i => _output[i] = sbyte.CreateChecked(i)));
    }

    [Theory, EachDevice]
    public void GuardHelpersReportTheValue(Device device)
    {
        var thrown = device.ThrowsLikeClr<ArgumentOutOfRangeException>(run =>
            run.For(N, i => ArgumentOutOfRangeException.ThrowIfGreaterThan(i * 0.5, 68.6)));
        Assert.Equal(69.0, thrown.ActualValue);

        int[]? missing = null;
        device.ThrowsLikeClr<ArgumentNullException>(run => run.For(N, i => ArgumentNullException.ThrowIfNull(missing)));
    }

    [Theory, EachDevice]
    public void TheFirstFaultOfAnItemIsTheOneThrown(Device device)
    {
        int[] a = new int[N - 1], divisors = Make(N, i => N - 1 - i);
        device.ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => _output[i] = 1 / divisors[i] + a[i]));
        device.ThrowsLikeClr<IndexOutOfRangeException>(run => run.For(N, i => _output[i] = a[i] + 1 / divisors[i]));
    }

    [Theory, EachDevice]
    public void WhenItemsFailDifferentlyTheTypeBelongsToTheIndex(Device device)
    {
        int[] a = new int[1];
        Exception thrown = Assert.ThrowsAny<Exception>(() =>
            device.For(N, i => _output[i] = i % 2 == 0 ? a[i + 1] : 1 / a[0]));
        bool even = (int)thrown.Data[DeviceAssertions.IndexKey]! % 2 == 0;
        Assert.IsType(even ? typeof(IndexOutOfRangeException) : typeof(DivideByZeroException), thrown);
    }

    [Theory, EachDevice]
    public void TheIndexHasTheFormOfTheLaunch(Device device)
    {
        object? IndexOf(Action launch) => Assert.Throws<DivideByZeroException>(launch).Data[DeviceAssertions.IndexKey];

        Assert.Equal(77, IndexOf(() => device.For(N, i => _ = 1 / (i - 77))));
        Assert.Equal(77L, IndexOf(() => device.For((long)N, i => _ = 1 / (i - 77))));
        Assert.Equal((17, 3), IndexOf(() => device.For(19, 5, (x, y) => _ = 1 / (x + 100 * y - 317))));
        Assert.Equal((4, 1, 2), IndexOf(() => device.For(5, 4, 3, (x, y, z) => _ = 1 / (x + 10 * y + 100 * z - 214))));
    }

    [Theory, EachDevice]
    public void AnItemStopsWhereItThrows(Device device)
    {
        Assert.Throws<DivideByZeroException>(() => device.For(N, i =>
        {
            _ = 1 / (i - 77);
            _output[i] = 1;
        }));
        Assert.Equal(0, _output[77]);
    }
}
