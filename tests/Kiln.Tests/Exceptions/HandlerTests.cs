namespace Kiln.Tests.Exceptions;

/// <summary>try, catch and finally inside a kernel. Most tests log the steps of an item as decimal digits.</summary>
public class HandlerTests
{
    private static void Log(ref long log, int step) => log = log * 10 + step;

    /// <summary>Fails in a different way for each of the kinds 1 to 5.</summary>
    private static int Risk(int kind) => kind switch
    {
        1 => 1 / (kind - 1),
        2 => checked(int.MaxValue - 1 + kind),
        3 => "ab"u8[kind],
        4 => throw new ArgumentNullException(nameof(kind)),
        5 => Math.Clamp(1, kind, 2),
        _ => 0,
    };

    [Theory, EachDevice]
    public void TheFirstHandlerThatFitsIsChosen(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            try { o[i] = Risk(i % 7); }
            catch (DivideByZeroException) { o[i] = 1; }
            catch (ArithmeticException) { o[i] = 2; }
            catch (ArgumentException) { o[i] = 3; }
            catch { o[i] = 4; }
        });
        return o;
    });

    [Theory, EachDevice]
    public void AHandlerSeesTheEffectsUpToTheFault(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(50, 1, 0, 100);
        var o = new (int Progress, int Sum)[N];
        run.For(N, i =>
        {
            int sum = 0;
            try
            {
                for (int k = 0; k < 9; k++)
                {
                    o[i].Progress++;
                    sum += a[i / 3 + k];
                }
            }
            catch (IndexOutOfRangeException)
            {
                sum = -sum;
            }
            o[i].Sum = sum;
        });
        return o;
    });

    [Theory, EachDevice]
    public void ALoopGoesOnAfterACatch(Device device) => device.MatchesClr(run =>
    {
        var o = new long[N];
        run.For(N, i =>
        {
            for (int k = 0; k < 6; k++)
            {
                try { Log(ref o[i], 1 + Risk((i + k * k) % 11)); }
                catch (OverflowException) { break; }
                catch (SystemException) { continue; }
                Log(ref o[i], 2);
            }
        });
        return o;
    });

    [Theory, EachDevice]
    public void FinallyRunsOnEveryWayOut(Device device) => device.MatchesClr(run =>
    {
        var o = new long[N];
        run.For(N, i =>
        {
            for (int k = 0; k < 3; k++)
            {
                try
                {
                    try
                    {
                        if ((i + k) % 7 == 0) continue;
                        if ((i + k) % 5 == 0) break;
                        if ((i + k) % 3 == 0) return;
                        Log(ref o[i], 1);
                    }
                    finally { Log(ref o[i], 2); }
                    Log(ref o[i], 3);
                }
                finally { Log(ref o[i], 4); }
            }
            Log(ref o[i], 5);
        });
        return o;
    });

    [Theory, EachDevice]
    public void FinallyRunsAfterTheReturnValueIsTaken(Device device) => device.MatchesClr(run =>
    {
        static int Take(ref int counter)
        {
            try { return counter; }
            finally { counter += 100; }
        }

        int[] counters = Make(N, i => i), o = new int[N];
        run.For(N, i => o[i] = Take(ref counters[i]));
        return (counters, o);
    });

    [Theory, EachDevice]
    public void ExceptionsUnwindThroughCallers(Device device) => device.MatchesClr(run =>
    {
        static void Guarded(ref long log, int kind)
        {
            try { Log(ref log, 1 + Risk(kind)); }
            catch (OverflowException) { Log(ref log, 2); }
            finally { Log(ref log, 3); }
        }

        var o = new long[N];
        run.For(N, i =>
        {
            try
            {
                Guarded(ref o[i], i % 6);
                Guarded(ref o[i], i % 5);
            }
            catch (Exception) { Log(ref o[i], 4); }
        });
        return o;
    });

    [Theory, EachDevice]
    public void AFaultInAHandlerReplacesTheFirst(Device device) => device.MatchesClr(run =>
    {
        var o = new long[N];
        run.For(N, i =>
        {
            try
            {
                try { Risk(i % 4); }
                catch (OverflowException) { Log(ref o[i], 1 + Risk(i % 3)); }
                catch (DivideByZeroException) { Log(ref o[i], 2); }
                finally { Log(ref o[i], 3 + Risk(i % 5)); }
            }
            catch (ArithmeticException) { Log(ref o[i], 4); }
            catch (IndexOutOfRangeException) { Log(ref o[i], 5); }
            catch (ArgumentException) { Log(ref o[i], 6); }
        });
        return o;
    });

    private static void Swallow(int kind)
    {
        try { Risk(kind); }
        catch (Exception) { }
    }

    [Theory, EachDevice]
    public void AFaultCaughtInsideFinallyLeavesThePendingOneAlone(Device device) =>
        device.ThrowsLikeClr<FormatException>(run => run.For(N, i =>
        {
            try { _ = i != 64 ? i : throw new FormatException($"pending {i}"); }
            finally { Swallow(i % 6); }
        }));

    [Theory, EachDevice]
    public void ARethrowKeepsTheOriginal(Device device) => device.ThrowsLikeClr<FormatException>(run => run.For(N, i =>
    {
        try
        {
            _ = i % 30 != 4 ? i : throw new FormatException($"original {i}");
        }
        catch (Exception)
        {
            Swallow(i % 6);
            throw;
        }
    }));

    [Theory, EachDevice]
    public void AHandlerMayTestTheType(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            try { Risk(i % 6); }
            catch (Exception e) { o[i] = e switch { ArgumentNullException => 1, ArithmeticException => 2, _ => 3 }; }
        });
        return o;
    });

    [Theory, EachDevice]
    public void AHandlerMayThrowAnotherException(Device device) =>
        device.ThrowsLikeClr<InvalidOperationException>(run => run.For(N, i =>
        {
            try { Risk(i - 100); }
            catch (SystemException) { throw new InvalidOperationException($"row {i}"); }
        }));

    [Theory, EachDevice]
    public void AnExceptionPassesHandlersThatDoNotFit(Device device) =>
        device.ThrowsLikeClr<IndexOutOfRangeException>(run => run.For(N, i =>
        {
            try { Risk(i % 4); }
            catch (ArithmeticException) { }
        }));

    private class RiskException : Exception;

    private sealed class CreditException : RiskException;

    [Theory, EachDevice]
    public void AUsersExceptionIsCaughtByItsBaseClass(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            try
            {
                try { o[i] = i % 3 == 0 ? throw new CreditException() : i % 3 == 1 ? throw new RiskException() : 1; }
                catch (CreditException) { o[i] = i % 2 == 0 ? 2 : throw new CreditException(); }
            }
            catch (RiskException) { o[i] = 3; }
        });
        return o;
    });

    private readonly ref struct Scope(ref long log, int step) : IDisposable
    {
        private readonly ref long _log = ref log;

        public void Dispose() => Log(ref _log, step);
    }

    [Theory, EachDevice]
    public void UsingDisposesInReverseOrder(Device device) => device.MatchesClr(run =>
    {
        var o = new long[N];
        run.For(N, i =>
        {
            try
            {
                using var outer = new Scope(ref o[i], 1);
                using var inner = new Scope(ref o[i], 2 + Risk(i % 3));
                Log(ref o[i], 3 + Risk(i % 2));
            }
            catch (ArithmeticException) { Log(ref o[i], 4); }
        });
        return o;
    });

    [Theory, EachDevice]
    public void FinallyRunsForTheItemThatEndsTheLaunch(Device device)
    {
        var cleaned = new bool[N];
        Assert.Throws<DivideByZeroException>(() => device.For(N, i =>
        {
            try { _ = 1 / (i - 77); }
            finally { cleaned[i] = true; }
        }));
        Assert.True(cleaned[77]);
    }

    private static void Note(int[] log, int i, int digit) => log[i] = log[i] * 10 + digit;

    [Theory, EachDevice]
    public void ARethrowSurvivesTheCallsOfAFinallyBlockOnTheWay(Device device) => device.MatchesClr(run =>
    {
        var log = new int[N];
        run.For(N, i =>
        {
            try
            {
                try
                {
                    try { log[i] = 6 / (i % 3); }
                    finally { Note(log, i, 1); }
                }
                catch (ArithmeticException)
                {
                    Note(log, i, 2);
                    throw;
                }
            }
            catch (DivideByZeroException)
            {
                Note(log, i, 3);
            }
        });
        return log;
    });

    private sealed class RowException : Exception
    {
        public int Row { get; init; }
    }

    [Theory, EachDevice]
    public void AHandlerSeesWhatAnObjectInitializerSet(Device device) => device.MapsLikeClr(i =>
    {
        try
        {
            return i % 2 == 0 ? throw new RowException { Row = i } : 0;
        }
        catch (RowException thrown)
        {
            return thrown.Row + 1;
        }
    });
}
