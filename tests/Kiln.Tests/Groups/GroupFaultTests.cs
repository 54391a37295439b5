using Kiln.Tests.Memory;

namespace Kiln.Tests.Groups;

/// <summary>Bad launches, and items that fail while others wait.</summary>
public class GroupFaultTests
{
    [Theory, EachDevice, DebugDevice]
    public void AGroupAboveTheLimitIsRefusedWithIt(Device device)
    {
        int most = device.Capabilities.MaxGroupSize;
        var refusal =
            Assert.Throws<ArgumentOutOfRangeException>("groupSize", () => device.Launch(1, most + 1, _ => { }));
        Assert.Contains($"at most {most} items, not {most + 1}", refusal.Message);
        Assert.Throws<ArgumentOutOfRangeException>(
            "groupSize", () => device.Launch((1, 1, 1), (1 << 30, 1 << 30, 1 << 30), _ => { }));
        Assert.Throws<ArgumentOutOfRangeException>("groupSize", () => device.Launch((1, 1), (4, 0), _ => { }));
        Assert.Throws<ArgumentOutOfRangeException>("groups", () => device.Launch(-1, 4, _ => { }));
        Assert.Throws<ArgumentOutOfRangeException>("groups", () => device.Launch(1 << 30, 2, _ => { }));
        Assert.Throws<ArgumentNullException>(() => device.Launch(1, 1, null!));
        device.Launch(0, 4, _ => throw new InvalidOperationException());
    }

    [Theory, EachDevice]
    public void TooMuchSharedMemoryIsRefusedWithTheLimit(Device device)
    {
        var ran = new bool[1];
        int most = device.Capabilities.MaxSharedBytes;
        void AssertRefused(long bytes, Source line, Action<Group> body)
        {
            string message = Assert.Throws<KernelCompileException>(() => device.Launch(1, 4, body)).Message;
            Assert.Matches(line.Pattern, message);
            Assert.Contains($"needs {bytes} bytes of shared memory, and the device has at most {most}.", message);
        }

        AssertRefused(4 << 20, Source.Here(), g => ran[0] = g.Shared<int>(1 << 20)[0] == 0);
        AssertRefused(16L * int.MaxValue, Source.Here(), g => ran[0] = g.Shared<Guid>(int.MaxValue)[0] == default);
        AssertRefused(most + 16, Source.Here(), g => ran[0] = g.Shared<byte>(most + 16)[0] == 0);
        Assert.False(ran[0]);
    }

    [Theory, EachDevice]
    public void WhatAGroupCannotDoIsRefusedWithItsLine(Device device)
    {
        static int Descend(Group g, int depth) =>
            depth == 0 ? 0 : Descend(g, depth - 1) + g.Broadcast(depth, 0) * Descend(g, depth / 2);
        Source recursive = Source.Here(-1);

        int[] sizes = [4];
        string Refusal(Action<Group> body) =>
            Assert.Throws<KernelCompileException>(() => device.Launch(1, 4, body)).Message;
        Assert.Matches(Source.Here().Pattern + ".*not known when", Refusal(g => g.Shared<int>(g.LocalIndex)));
        Assert.Matches(Source.Here().Pattern + ".*not known when", Refusal(g => g.Shared<int>(sizes[0])));
        Assert.Matches(recursive.Pattern + ".*recursive", Refusal(g => sizes[0] = Descend(g, sizes[0])));
        Assert.Contains("Device.Launch", device.Refuses(_ => default(Group).Barrier()));
    }

    [Theory, EachDevice]
    public void OnlyOneItemMayUpdateACapturedVariable(Device device)
    {
        int total = 1;
        device.Launch(3, 5, g =>
        {
            int sum = g.Reduce(g.GlobalIndex, (a, b) => a + b);
            if (g.Index == 2 && g.LocalIndex == 0)
                total += sum;
        });
        Assert.Equal(61, total);
        Assert.Contains("race", Assert.Throws<KernelCompileException>(() => device.Launch(3, 5, g =>
        {
            if (g.LocalIndex == 0)
                total += g.Index;
        })).Message);
    }

    [Theory, EachDevice, DebugDevice]
    public void BadLengthsAndIndicesThrow(Device device)
    {
        var results = new int[8];
        void Run(int length, int source) => device.Launch(1, 8, g =>
            results[g.LocalIndex] = g.Broadcast(g.Shared<int>(length)[g.LocalIndex], source));

        Assert.Throws<ArgumentOutOfRangeException>("length", () => Run(-1, 0));
        Assert.Throws<IndexOutOfRangeException>(() => Run(0, 0));
        Assert.Equal(7, Assert.Throws<IndexOutOfRangeException>(() => Run(7, 0)).Data[DeviceAssertions.IndexKey]);
        Assert.Throws<ArgumentOutOfRangeException>("source", () => Run(8, 8));
        Run(8, 7);
    }

    [Theory, EachDevice, DebugDevice]
    public void AnExceptionEndsAGroupThatWouldWaitForItsItem(Device device)
    {
        int failing = 37;
        var thrown = Assert.Throws<FormatException>(() => device.Launch((2, 2), (10, 4), g =>
        {
            var done = g.Shared<bool>(1);
            for (int round = 0; !done[0]; round++)
            {
                g.Barrier();
                if (round == 2 && g.FlatLocalIndex == failing)
                {
                    if (g.Index == (1, 1))
                        throw new FormatException($"{g.LocalIndex} of {g.Index} of {g.Count}");
                    done[0] = true;
                }
                g.Barrier();
            }
        }));
        Assert.Equal("(7, 3) of (1, 1) of (2, 2)", thrown.Message);
        Assert.Equal((17, 7), thrown.Data[DeviceAssertions.IndexKey]);
        device.IsUsable();
    }

    [Theory, EachDevice, DebugDevice]
    public void AnExceptionInAReductionEndsTheLaunch(Device device)
    {
        var sums = new int[2];
        void Sum(int each) => device.Launch(2, 70, g =>
        {
            int sum = g.Reduce(each, (a, b) => checked(a + b));
            if (g.LocalIndex == 0)
                sums[g.Index] = sum;
        });

        Assert.Throws<OverflowException>(() => Sum(int.MaxValue / 3));
        Assert.Throws<OverflowException>(() => Sum(int.MaxValue / 69));
        Sum(int.MaxValue / 70);
        Assert.Equal([int.MaxValue / 70 * 70, int.MaxValue / 70 * 70], sums);
    }

    [Theory, EachDevice, DebugDevice]
    public void ItemsMayCatchExceptionsAndMeetInAFinallyBlock(Device device)
    {
        var results = new int[40];
        device.Launch(1, 40, g =>
        {
            var values = g.Shared<int>(g.Size);
            try
            {
                values[g.LocalIndex] = 120 / (g.LocalIndex % 4);
            }
            catch (DivideByZeroException)
            {
                values[g.LocalIndex] = -1;
            }
            finally
            {
                g.Barrier();
            }
            results[g.LocalIndex] = values[g.Size - 1 - g.LocalIndex];
        });
        Assert.Equal(Enumerable.Range(0, 40).Reverse().Select(i => i % 4 == 0 ? -1 : 120 / (i % 4)), results);
    }

    [Theory, EachDevice]
    public void ADivergentBarrierEndsTheLaunch(Device device)
    {
        var results = new int[2 * 40];
        Exception? thrown = Record.Exception(() => device.Launch(2, 40, g =>
        {
            for (int round = 0; round < g.LocalIndex / 16; round++)
            {
                results[g.GlobalIndex]++;
                g.Barrier();
            }
        }));
        // A GPU need not notice.
        if (thrown != null || device == Device.Cpu)
            Assert.Contains("barrier", Assert.IsType<InvalidOperationException>(thrown).Message);
        device.IsUsable();
    }

    [Theory, EachDevice]
    public void AnArrayFromAnotherLaunchIsEmpty(Device device)
    {
        var leaked = new SharedArray<int>[1];
        device.Launch(1, 1, g => leaked[0] = g.Shared<int>(1000));
        Assert.Throws<IndexOutOfRangeException>(() => device.Launch(1, 1, g => leaked[0][999] = g.Shared<byte>(4)[0]));
    }
}
