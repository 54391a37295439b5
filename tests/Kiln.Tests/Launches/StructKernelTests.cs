using System.Diagnostics.CodeAnalysis;
using System.Reflection;

namespace Kiln.Tests.Launches;

public class StructKernelTests
{
    [Theory, EachDevice, Memory.DebugDevice]
    public void EachItemHasItsOwnCopyOfTheStruct(Device device)
    {
        int[] results = new int[N];
        device.For(N, new Counts { Start = 5, Results = results });
        Assert.Equal(Enumerable.Range(5, N), results);

        device.For((long)N, new Counts { Start = 7, Results = results });
        Assert.Equal(Enumerable.Range(7, N).Select(n => -n), results);
    }

    [Theory, EachDevice]
    public void CellsGetTheirIndices(Device device)
    {
        int[] results = new int[30];
        device.For(5, 6, new Cells(results));
        Assert.Equal(Enumerable.Range(0, 30), results);

        device.For(5, 3, 2, new Cells(results));
        Assert.Equal(Enumerable.Range(100, 30), results);
    }

    [Theory, EachDevice]
    public void QueuedLaunchesKeepTheirOwnFields(Device device)
    {
        using DeviceArray<int> results = device.Allocate<int>(N);
        using (DeviceStream stream = device.CreateStream())
        {
            stream.For(N, new Adds(results, 3));
            stream.For(N, new Adds(results, 40));
        }
        Assert.All(results.ToArray(), result => Assert.Equal(43, result));
    }

    [Theory, EachDevice]
    public void AnExceptionNamesTheItem(Device device)
    {
        var thrown =
            Assert.Throws<IndexOutOfRangeException>(() => device.For(11, new Counts { Results = new int[10] }));
        Assert.Equal(10, thrown.Data[DeviceAssertions.IndexKey]);
        Assert.Contains("Counts.Execute", thrown.StackTrace);
    }

    [Fact]
    public void ALaunchAllocatesNothing()
    {
        var kernel = new Counts { Results = new int[8] };
        Device.Cpu.For(8, kernel);
        long before = GC.GetAllocatedBytesForCurrentThread();
        Device.Cpu.For(8, kernel);
        Assert.Equal(before, GC.GetAllocatedBytesForCurrentThread());
    }

    [Fact]
    public void EveryLaunchOfALambdaWarnsUnderNativeAot()
    {
        IEnumerable<MethodInfo> silent = typeof(Device).GetMethods().Concat(typeof(DeviceStream).GetMethods())
            .Where(method =>
                method.GetParameters().Any(parameter => parameter.ParameterType.IsAssignableTo(typeof(Delegate))))
            .Where(method => !method.IsDefined(typeof(RequiresDynamicCodeAttribute)));
        Assert.Empty(silent);
    }

    private struct Counts : IKernel, IKernel64
    {
        public int Start;
        public int[] Results;

        public void Execute(int index) => Results[index] = Start += index;

        public void Execute(long index) => Results[index] = -(Start += (int)index);
    }

    private readonly struct Cells(int[] results) : IKernel2D, IKernel3D
    {
        public void Execute(int x, int y) => results[y * 5 + x] = y * 5 + x;

        public void Execute(int x, int y, int z) => results[(z * 3 + y) * 5 + x] = 100 + (z * 3 + y) * 5 + x;
    }

    private readonly record struct Adds(DeviceArray<int> Results, int Amount) : IKernel
    {
        public void Execute(int index) => Results[index] += Amount;
    }
}
