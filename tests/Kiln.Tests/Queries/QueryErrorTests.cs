using Kiln.Tests.Memory;
using static Kiln.Tests.Harness.DeviceAssertions;

namespace Kiln.Tests.Queries;

public class QueryErrorTests
{
    [Theory, EachDevice, DebugDevice]
    public void AnExceptionNamesItsElement(Device device)
    {
        using DeviceArray<int> results = device.Allocate<int>(3000);
        foreach (int bad in (int[])[5, 1234, 2999])
        {
            int[] x = Make(3000, i => i == bad ? -7 : i);
            var line = Source.Here(below: 2);
            Query<int> checkedValues = device.Query(x)
                .Select(v => v >= 0 ? v : throw new InvalidDataException($"{v} is negative"));
            Action[] runs =
            [
                () => checkedValues.Skip(2).Sum(), () => checkedValues.Scan().CopyTo(results),
                () => checkedValues.Where(v => v > 9).CopyTo(results), () => checkedValues.CopyTo(results),
            ];
            foreach (Action run in runs)
            {
                var thrown = Assert.Throws<InvalidDataException>(run);
                Assert.Equal(("-7 is negative", bad), (thrown.Message, thrown.Data[IndexKey]));
                Assert.Matches(line.Pattern, thrown.StackTrace);
            }
            x[bad] = bad;
            Assert.Equal(x.Skip(2).Sum(), checkedValues.Skip(2).Sum());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AnIndexHasTheTypeOfItsRange(Device device)
    {
        var x = new int[200];
        Assert.Equal(
            200, Assert.Throws<IndexOutOfRangeException>(() => device.Range(201).Sum(i => x[i])).Data[IndexKey]);
        Assert.Equal(70L,
            Assert.Throws<DivideByZeroException>(() => device.Range(99L).Count(i => 5 / (i - 70) > 0)).Data[IndexKey]);
    }

    [Theory, EachDevice]
    public void ARefusalNamesTheLambdasLine(Device device)
    {
        var line = Source.Here(below: 1);
        Query<int> lengths = device.Range(N).Select(i => File.ReadAllText("absent").Length + i);
        string message = Assert.Throws<KernelCompileException>(() => lengths.Sum()).Message;
        Assert.Matches(line.Pattern, message);
        Assert.DoesNotContain("called from", message);
    }

    [Theory, EachDevice]
    public void ARacingSumIsShownTheQuery(Device device)
    {
        int[] a = Ints(N, seed: 1, 0, 100);
        int sum = 0;
        Assert.Contains("device.Range(n).Sum(i => a[i])", device.Refuses(i => sum += a[i]));
        Assert.Contains("write a query",
            Assert.Throws<KernelCompileException>(() => device.Query(a).ForEach(v => sum += v)).Message);
    }

    [Theory, EachDevice, DebugDevice]
    public void AShortDestinationIsRefusedAndNotOverrun(Device device)
    {
        using DeviceArray<int> memory = device.Allocate<int>(100);
        DeviceArray<int> start = memory.Slice(0, 40);
        Assert.Contains(
            "41 elements", Assert.Throws<ArgumentException>(() => device.Range(1, 41).CopyTo(start)).Message);
        Assert.Contains("50 elements",
            Assert.Throws<ArgumentException>(() => device.Range(100).Where(i => i % 2 == 1).CopyTo(start)).Message);
        Assert.All(memory.Slice(40).ToArray(), v => Assert.Equal(0, v));
    }

    [Theory, EachDevice]
    public void BadArgumentsAreNamed(Device device)
    {
        Assert.Throws<ArgumentOutOfRangeException>("count", () => device.Range(-1));
        Assert.Throws<ArgumentOutOfRangeException>("count", () => device.Range(int.MaxValue, 2));
        Assert.Throws<ArgumentOutOfRangeException>("count", () => device.Range(long.MaxValue, 2));
        Assert.Throws<ArgumentNullException>("array", () => device.Query((int[])null!));
        Assert.Throws<ArgumentNullException>("predicate", () => device.Range(1).Count(null!));
        Assert.Throws<ArgumentNullException>("source", () => ((Query<int>)null!).Sum());
        Assert.Throws<ArgumentException>("second", () => device.Range(1).Zip(Device.Debug.Range(1)));
        Assert.Contains(
            "cannot hold", Assert.Throws<InvalidOperationException>(() => device.Range(1L << 40).ToArray()).Message);

        using DeviceArray<int> elsewhere = Device.Debug.Allocate<int>(1);
        Assert.Throws<ArgumentException>(() => device.Query(elsewhere));
        Assert.Throws<ArgumentException>(() => device.Range(1).CopyTo(elsewhere));

        DeviceArray<int> array = device.Allocate<int>(1);
        Query<int> query = array.AsQuery();
        array.Dispose();
        Assert.Throws<ObjectDisposedException>(() => query.Sum());
    }
}
