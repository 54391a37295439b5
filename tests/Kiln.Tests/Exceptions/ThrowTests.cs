using System.Diagnostics.CodeAnalysis;

namespace Kiln.Tests.Exceptions;

/// <summary>Exceptions that the kernel's own code throws.</summary>
public class ThrowTests
{
    [Theory, EachDevice]
    public void AThrownExceptionKeepsItsTypeAndMessage(Device device) =>
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(N, i =>
        {
            if (i == 88)
                throw new InvalidOperationException("bad row");
        }));

    [Theory, EachDevice]
    public void EveryItemMayThrow(Device device) =>
        device.ThrowsLikeClr<NotSupportedException>(run => run.For(1000, i => throw new NotSupportedException($"{i}")));

    [Theory, EachDevice]
    public void AnInterpolatedMessageShowsTheValuesOfTheFailingItem(Device device)
    {
        double[] prices = Doubles(N, 1, -1, 20);
        string book = "rates " + N;
        device.ThrowsLikeClr<FormatException>(run => run.For(N, i =>
        {
            if (prices[i] < 0)
                throw new FormatException($"{book}: row {i,5} has {prices[i]:F3} on {(DayOfWeek)(i % 7)}, {i > 9}");
        }));
    }

    [Theory, EachDevice]
    public void AMessageMayBeConcatenatedOrFormatted(Device device)
    {
        var o = new int[N];
        device.ThrowsLikeClr<Exception>(run => run.For(N, i => o[i] = i < 90 ? i : throw new Exception("row " + i)));
        device.ThrowsLikeClr<Exception>(run => run.For(N, i =>
            o[i] = i < 90 ? i : throw new Exception(string.Format("{0} of {1}", i, o.Length))));
    }

    [Theory, EachDevice]
    public void AMessageMayBeChosenByABranch(Device device)
    {
        foreach (int bad in (int[])[40, 41])
        {
            device.ThrowsLikeClr<ArgumentException>(run => run.For(N, i =>
            {
                if (i == bad)
                    throw new ArgumentException(i % 2 == 0 ? "even" : $"odd: {i}", nameof(bad));
            }));
        }
    }

    private sealed class LimitException(int row, (float Low, float High) limits) : Exception($"Bad row {row}.")
    {
        public (float Low, float High) Limits { get; } = limits;
    }

    [Theory, EachDevice]
    public void AUsersExceptionKeepsItsData(Device device)
    {
        LimitException thrown = device.ThrowsLikeClr<LimitException>(run => run.For(N, i =>
        {
            if (i == 130)
                throw new LimitException(i, (i * 0.5f, i));
        }));
        Assert.Equal((65f, 130f), thrown.Limits);
    }

    [Theory, EachDevice]
    public void AnExceptionMayHaveAnInnerOne(Device device)
    {
        var thrown = device.ThrowsLikeClr<InvalidOperationException>(run => run.For(N, i =>
        {
            if (i == 3)
                throw new InvalidOperationException("outer", new ArgumentOutOfRangeException(nameof(i), i, "inner"));
        }));
        Assert.Equal(3, Assert.IsType<ArgumentOutOfRangeException>(thrown.InnerException).ActualValue);
    }

    [DoesNotReturn]
    private static void ThrowNegative(long value) => throw new ArgumentException($"{value} is negative", nameof(value));

    private static KeyNotFoundException NoSuchKey(int key) => new($"No key {key}.");

    [Theory, EachDevice]
    public void HelpersMayThrowOrMakeTheException(Device device)
    {
        var o = new int[N];
        device.ThrowsLikeClr<ArgumentException>(run => run.For(N, i =>
        {
            if (i > 120)
                ThrowNegative(-i);
        }));
        device.ThrowsLikeClr<KeyNotFoundException>(run => run.For(N, i => o[i] = i != 7 ? i : throw NoSuchKey(i * i)));
    }

    [Theory, EachDevice]
    public void AThrowLeavesNestedLoopsWithTheValuesOfThatTrip(Device device) =>
        device.ThrowsLikeClr<ArithmeticException>(run => run.For(N, i =>
        {
            for (int a = 2; a < i % 13; a++)
            {
                for (int b = a; b < 20; b++)
                {
                    if (a * b == i)
                        throw new ArithmeticException($"{i} = {a} * {b}");
                }
            }
        }));

    [Theory, EachDevice]
    public void ASwitchExpressionWithoutAMatchThrows(Device device)
    {
        var o = new int[N];
#pragma warning disable CS8509 // The missing case is the subject.
        device.ThrowsLikeClr<System.Runtime.CompilerServices.SwitchExpressionException>(run =>
            run.For(N, i => o[i] = i switch { < 50 => 1, > 50 => 2 }));
#pragma warning restore CS8509
    }

    [Theory, EachDevice]
    public void ACapturedExceptionIsThrownItself(Device device)
    {
        var prepared = new TimeoutException("prepared");
        Assert.Same(prepared, Assert.Throws<TimeoutException>(() => device.For(N, i =>
        {
            if (i == 5)
                throw prepared;
        })));
    }

    [Theory, EachDevice]
    public void ThrowingNullIsANullReference(Device device) =>
        device.ThrowsLikeClr<NullReferenceException>(run => run.For(N, i => _ = i != 5 ? i : throw null!));

    [Theory, EachDevice]
    public void AThrowThatNoItemReachesChangesNothing(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 2, 0, 100);
        run.For(N, i => a[i] = a[i] >= 0 ? a[i] * 2 : throw new InvalidDataException($"{a[i]} at {i}"));
        return a;
    });

    [Theory, EachDevice]
    public void EachLaunchThrowsItsOwnException(Device device)
    {
        foreach (int bad in (int[])[3, 130, 3])
        {
            var thrown = Assert.Throws<Exception>(() =>
                device.For(N, i => _ = i != bad ? i : throw new Exception($"{i}")));
            Assert.Equal(($"{bad}", bad), (thrown.Message, thrown.Data[DeviceAssertions.IndexKey]));
        }
    }

    private static readonly Source InnerLine = Source.Here(below: 1);
    private static int Inner(int[] a, int i) => a[i + 1];

    private static readonly Source OuterLine = Source.Here(below: 1);
    private static int Outer(int[] a, int i) => 2 * Inner(a, i);

    [Theory, EachDevice]
    public void TheStackTraceHasTheKernelsFramesInnermostFirst(Device device)
    {
        int[] a = new int[N], o = new int[N];
        Source launch = Source.Here(below: 1);
        var thrown = Assert.Throws<IndexOutOfRangeException>(() => device.For(N, i => o[i] = Outer(a, i)));
        Assert.Matches(
            $@"{nameof(Inner)}.*{InnerLine.Pattern}\s+.*{nameof(Outer)}.*{OuterLine.Pattern}\s+.*{launch.Pattern}",
            thrown.StackTrace);
    }

    [Theory, EachDevice]
    public void TheStackTraceTellsLikeFaultsApart(Device device)
    {
        Source first = Source.Here(below: 6), second = Source.Here(below: 7);
        foreach (bool firstIsShort in (bool[])[true, false])
        {
            int[] a = new int[firstIsShort ? 9 : N], b = new int[firstIsShort ? N : 9];
            var thrown = Assert.Throws<IndexOutOfRangeException>(() => device.For(N, i =>
            {
                a[i] = 1;
                b[i] = 2;
            }));
            Assert.Matches((firstIsShort ? first : second).Pattern, thrown.StackTrace);
            Assert.DoesNotMatch((firstIsShort ? second : first).Pattern, thrown.StackTrace);
        }
    }

    [Theory, EachDevice]
    public void TheStackTraceNamesTheThrowStatement(Device device)
    {
        Source statement = Source.Here(below: 4);
        var thrown = Assert.Throws<InvalidOperationException>(() => device.For(N, i =>
        {
            if (i == 9)
                throw new InvalidOperationException();
        }));
        Assert.Matches(statement.Pattern, thrown.StackTrace);
    }
}
