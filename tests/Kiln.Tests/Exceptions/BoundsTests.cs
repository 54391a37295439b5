namespace Kiln.Tests.Exceptions;

/// <summary>Accesses just outside an array, in the shapes whose checks a compiler moves or merges.</summary>
public class BoundsTests
{
    private static void OutOfRange(Device device, Action<Launcher> program) =>
        device.ThrowsLikeClr<IndexOutOfRangeException>(program);

    [Theory, EachDevice]
    public void AnOffsetIsCaughtAtEitherEndAndAtAnyLaunchSize(Device device)
    {
        foreach (int count in (int[])[1, 8, 64, 65, N, 1000])
        {
            foreach (int offset in (int[])[-1, 1, int.MaxValue, int.MinValue])
            {
                int[] a = new int[count], o = new int[count];
                OutOfRange(device, run => run.For(count, i => o[i] = a[i + offset]));
            }
        }
    }

    [Theory, EachDevice]
    public void AStoreOutsideASliceTouchesNothing(Device device)
    {
        var a = new int[2 * N];
        OutOfRange(device, run => run.For(N + 1, i => a.AsSpan(0, N)[i] = 1));
        Assert.Equal(new int[N], a[N..]);
    }

    [Theory, EachDevice]
    public void AnIndirectIndexIsChecked(Device device)
    {
        foreach (int bad in (int[])[-1, N, int.MinValue])
        {
            int[] indices = Make(N, i => i == 70 ? bad : i), o = new int[N];
            OutOfRange(device, run => run.For(N, i => o[i] = indices[indices[i]]));
            OutOfRange(device, run => run.For(N, i => o[indices[i]] = i));
        }
    }

    [Theory, EachDevice]
    public void AnIndexThatAllItemsShareIsChecked(Device device)
    {
        int[] empty = [], o = new int[N];
        OutOfRange(device, run => run.For(N, i => o[i] = i % 50 == 49 ? empty[0] : 1));
    }

    [Theory, EachDevice]
    public void AReadIsCheckedThoughItsValueIsUnused(Device device)
    {
        var a = new int[N - 1];
        OutOfRange(device, run => run.For(N, i => _ = a[i]));
    }

    [Theory, EachDevice]
    public void TheLastTripOfALoopIsChecked(Device device)
    {
        float[] matrix = new float[11 * 13 - 1], o = new float[13];
        int rows = 11, columns = 13;
        OutOfRange(device, run => run.For(columns, column =>
        {
            for (int row = 0; row < rows; row++)
                o[column] += matrix[row * columns + column];
        }));
    }

    [Theory, EachDevice]
    public void ADescendingLoopIsChecked(Device device)
    {
        int[] a = new int[N], o = new int[N];
        OutOfRange(device, run => run.For(N, i =>
        {
            for (int k = i; k >= i - 2; k--)
                o[i] += a[k];
        }));
    }

    // The first and the last item are in range, because the product wraps.
    [Theory, EachDevice]
    public void AStrideThatWrapsIsChecked(Device device)
    {
        int[] a = new int[8], o = new int[65];
        int stride = 1 << 26;
        OutOfRange(device, run => run.For(65, i => o[i] = a[i * stride]));
        OutOfRange(device, run => run.For(65, i => o[i] = a[i << 29]));
        OutOfRange(device, run => run.For(1, i =>
        {
            for (int k = 0; k < o.Length; k++)
                o[i] += a[k * stride];
        }));
    }

    [Theory, EachDevice]
    public void ACurvedIndexIsCheckedBetweenItsEnds(Device device)
    {
        int[] a = new int[1024], o = new int[65];
        OutOfRange(device, run => run.For(65, i => o[i] = a[i * (64 - i)]));
    }

    [Theory, EachDevice]
    public void TheUpperHalfOfALongIndexIsChecked(Device device)
    {
        int[] a = new int[N], o = new int[N];
        OutOfRange(device, run => run.For(N, i => o[i] = a[i + (i == 9 ? 1L << 32 : 0)]));
    }

    // The flattened offset is inside the array, but the column is not.
    [Theory, EachDevice]
    public void EachDimensionIsChecked(Device device)
    {
        var grid = new int[N, 4];
        OutOfRange(device, run => run.For(N, i => grid[i, i == 5 ? 4 : 0] = i));
        var cube = new int[3, 4, 5];
        OutOfRange(device, run => run.For(5, 4, 3, (x, y, z) => cube[z, z == 1 ? y - 1 : y, x] = 1));
    }

    [Theory, EachDevice]
    public void ACornerOfAGridIsChecked(Device device)
    {
        float[] source = new float[19 * 7], target = new float[19 * 7];
        int width = 19;
        OutOfRange(device, run => run.For(width, 6, (x, y) => target[y * width + x] = source[(y + 1) * width + x + 1]));
    }

    [Theory, EachDevice]
    public void StackMemoryConstantDataAndStringsAreChecked(Device device)
    {
        var o = new int[N];
        string text = new('x', N - 1);
        OutOfRange(device, run => run.For(N, i => (stackalloc int[4])[i / 34] = i));
        OutOfRange(device, run => run.For(N, i => o[i] = "abcd"u8[i / 34]));
        OutOfRange(device, run => run.For(N, i => o[i] = text[i]));
    }

    [Theory, EachDevice]
    public void AKernelThatThrewRunsAgainWithALongerArray(Device device)
    {
        int[] a = new int[N - 1];
        Action<int> fill = i => a[i] = i;
        Assert.Throws<IndexOutOfRangeException>(() => device.For(N, fill));
        a = new int[N];
        device.For(N, fill);
        Assert.Equal(Make(N, i => i), a);
        a = new int[3];
        Assert.Throws<IndexOutOfRangeException>(() => device.For(N, fill));
    }
}
