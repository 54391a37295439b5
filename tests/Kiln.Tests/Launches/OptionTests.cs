namespace Kiln.Tests.Launches;

public class OptionTests
{
    [Theory, EachDevice]
    public void OptionsMakeANewDeviceAndLeaveTheOldAlone(Device device)
    {
        Device tuned = device.With(new KernelOptions { Math = MathMode.Fast, BoundsChecks = false });
        Assert.Equal((device.Id, device.Name), (tuned.Id, tuned.Name));
        Assert.Equal((MathMode.Fast, false), (tuned.Options.Math, tuned.Options.BoundsChecks));
        Assert.Equal((default, true), (device.Options.Math, device.Options.BoundsChecks));
    }

    [Theory, EachDevice]
    public void BadOptionsAreRejected(Device device)
    {
        Assert.Throws<ArgumentNullException>(() => device.With(null!));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.With(new KernelOptions { VectorWidth = 3 }));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.With(new KernelOptions { VectorWidth = -8 }));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.With(new KernelOptions { StackLimit = -1 }));
        Assert.Throws<ArgumentOutOfRangeException>(() => device.With(new KernelOptions { Math = (MathMode)7 }));
    }

    [Theory, EachDevice(1), EachDevice(4), EachDevice(8), EachDevice(16), EachDevice(32), EachDevice(64)]
    public void EveryVectorWidthGivesTheSameResults(Device device, int width) =>
        device.With(new KernelOptions { VectorWidth = width }).MatchesClr(run =>
        {
            var o = new (byte Steps, long Peak)[N];
            run.For(N, i =>
            {
                for (long x = i + 1; x != 1; o[i].Steps++)
                {
                    x = x % 2 == 0 ? x / 2 : 3 * x + 1;
                    o[i].Peak = Math.Max(o[i].Peak, x);
                }
            });
            return o;
        });

    [Theory, EachDevice]
    public void WithoutBoundsChecksAKernelInRangeGivesTheSameResults(Device device) =>
        device.With(new KernelOptions { BoundsChecks = false }).MatchesClr(run =>
        {
            int[] indices = Ints(N, 1, -9, N), a = Ints(N, 2), o = new int[N];
            run.For(N, i => o[i] = indices[i] < 0 ? 0 : a[indices[i]]);
            return o;
        });

    [Theory, EachDevice]
    public void WithoutBoundsChecksOtherChecksRemain(Device device)
    {
        var o = new int[N];
        device.With(new KernelOptions { BoundsChecks = false })
            .ThrowsLikeClr<DivideByZeroException>(run => run.For(N, i => o[i] = 1 / (i - 9)));
    }

    [Theory, EachDevice]
    public void AKernelCompiledWithoutChecksIsNotReusedWithThem(Device device)
    {
        var a = new int[N];
        Action<int> fill = i => a[i] = i;
        device.With(new KernelOptions { BoundsChecks = false }).For(N, fill);
        Assert.Throws<IndexOutOfRangeException>(() => device.For(N + 1, fill));
    }

    [Theory, EachDevice]
    public void FastMathIsCloseAndDoesNotLeakIntoPreciseLaunches(Device device)
    {
        static float Exact(float x) => x * x + x / 7 - MathF.Sqrt(x);
        static float Wave(float x) => MathF.Sin(x) * MathF.Exp(-x) + MathF.Log(x) + MathF.Pow(x, 1.5f) + MathF.Tanh(x);

        float[] x = Floats(N, 3, 0.1, 3), exact = new float[N], wave = new float[N];
        Action<int> body = i => (exact[i], wave[i]) = (Exact(x[i]), Wave(x[i]));
        device.With(new KernelOptions { Math = MathMode.Fast }).For(N, body);
        Assert.All(x, (value, i) => Assert.Equal(Exact(value) + Wave(value), exact[i] + wave[i], tolerance: 1e-3f));

        device.For(N, body);
        Difference.AssertNone(Array.ConvertAll(x, Exact), exact);
    }

    private static int[] SumOnStack(Device device, int length)
    {
        var o = new int[5];
        device.For(o.Length, i =>
        {
            Span<int> scratch = stackalloc int[length];
            scratch[^(i + 1)] = i;
            o[i] = scratch[^3] + scratch[i];
        });
        return o;
    }

    [Theory, EachDevice]
    public void StackMemoryBeyondTheLimitIsAnException(Device device)
    {
        Device small = device.With(new KernelOptions { StackLimit = 1024 });
        Assert.Equal([0, 0, 2, 0, 0], SumOnStack(small, 200));
        Assert.Throws<InsufficientExecutionStackException>(() => SumOnStack(small, 5000));
        Assert.Throws<InsufficientExecutionStackException>(() => SumOnStack(device, 1 << 29));
        Assert.Equal([0, 0, 2, 0, 0], SumOnStack(device.With(new KernelOptions { StackLimit = 32768 }), 5000));
    }

    [Theory, EachDevice]
    public void AHugeConstantStackAllocationDoesNotKillTheHost(Device device)
    {
        var o = new byte[N];
        Exception thrown = Assert.ThrowsAny<Exception>(() => device.For(N, i =>
        {
            Span<byte> scratch = stackalloc byte[500_000_000];
            scratch[i * 1000] = 1;
            o[i] = scratch[o[i]];
        }));
        Assert.True(thrown is InsufficientExecutionStackException or KernelCompileException, thrown.ToString());
        device.IsUsable();
    }

    // With 64 lanes this is more than the whole stack of the calling thread.
    [Theory, EachDevice]
    public void PrivateMemoryDoesNotOverflowASmallHostStack(Device device)
    {
        Device wide = device.With(new KernelOptions { VectorWidth = 64, StackLimit = 32768 });
        var o = new int[70];
        Action<int> body = i =>
        {
            Span<int> scratch = stackalloc int[4096];
            scratch[i * 50] = i;
            o[i] += scratch[50 * (i | 1)];
        };
        wide.For(o.Length, body);
        var thread = new Thread(() => wide.For(o.Length, body), maxStackSize: 256 * 1024);
        thread.Start();
        thread.Join();
        Assert.Equal(Make(o.Length, i => i % 2 * 2 * i), o);
    }
}
