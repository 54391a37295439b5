namespace Kiln.Tests.Exceptions;

/// <summary>Filters, and exceptions that a kernel reads.</summary>
public class ExceptionObjectTests
{
    private class OrderException(int order, double excess) : Exception($"Order {order} is {excess} over.")
    {
        public int Order { get; } = order;

        public int Retries { get; set; }

        public virtual double Penalty() => excess;
    }

    private sealed class FraudException(int order) : OrderException(order, 0)
    {
        public override double Penalty() => 1000;
    }

    private static int Place(int order) => (order % 4) switch
    {
        1 => throw new OrderException(order, order * 0.5),
        2 => throw new FraudException(order),
        _ => 60 / (order % 5),
    };

    [Theory, EachDevice]
    public void AHandlerReadsTheFieldsAndCallsTheMethodsOfAUsersException(Device device) => device.MapsLikeClr(i =>
    {
        try { return Place(i); }
        catch (OrderException caught) { return caught.Order + caught.Penalty(); }
        catch (DivideByZeroException) { return -1; }
    });

    [Theory, EachDevice]
    public void FiltersChooseBetweenHandlers(Device device) => device.MapsLikeClr(i =>
    {
        try { return Place(i); }
        catch (OrderException caught) when (caught.Order > 20) { return -1; }
        catch (Exception caught) when (caught is FraudException or ArithmeticException && i % 3 == 0) { return -2; }
        catch when (i < 15) { return -3; }
        catch (Exception) { return -4; }
    });

    private static bool Log(ref int log, int step, bool result = false)
    {
        log = log * 10 + step;
        return result;
    }

    [Theory, EachDevice]
    public void AFilterRunsBeforeTheFinallyBlocksInsideIt(Device device) => device.MapsLikeClr(i =>
    {
        int log = 0;
        try
        {
            try { Place(i); }
            catch (Exception) when (Log(ref log, 1)) { }
            finally { Log(ref log, 2); }
        }
        catch (Exception) when (Log(ref log, 3, i % 3 == 0)) { Log(ref log, 4); }
        catch (Exception) { Log(ref log, 5); }
        return log;
    });

    [Theory, EachDevice]
    public void AFilterThatCouldSeeTheFinallyOfACalleeIsRefused(Device device)
    {
        static void Guarded(int order, ref int log)
        {
            try { Place(order); }
            finally { Log(ref log, 1); }
        }

        var log = new int[N];
        device.Refuses(i => { try { Guarded(i, ref log[i]); } catch (Exception) when (log[i] == 0) { } });
    }

    [Theory, EachDevice]
    public void AFilterThatThrowsDeclines(Device device) => device.MapsLikeClr(i =>
    {
        try { return Place(i); }
        catch (Exception) when (6 / (i % 3) > 3) { return -1; }
        catch (OrderException caught) { return -caught.Order; }
        catch (DivideByZeroException) { return -2; }
    });

    [Theory, EachDevice]
    public void AnExceptionThatAllFiltersDeclineReachesTheHost(Device device) =>
        device.ThrowsLikeClr<OrderException>(run => run.For(Few, i =>
        {
            try { Place(i); }
            catch (Exception) when (i != 13) { }
        }));

    [Theory, EachDevice]
    public void ChangesToARethrownExceptionReachTheHost(Device device)
    {
        var thrown = device.ThrowsLikeClr<FraudException>(run => run.For(3, i =>
        {
            try { Place(i == 2 ? 6 : 3); }
            catch (OrderException caught)
            {
                caught.Retries = 7;
                throw;
            }
        }));
        Assert.Equal((6, 7), (thrown.Order, thrown.Retries));
    }

    [Theory, EachDevice]
    public void ACaughtExceptionBecomesAnInnerOne(Device device)
    {
        var thrown = device.ThrowsLikeClr<InvalidOperationException>(run => run.For(3, i =>
        {
            try { Place(i == 1 ? 5 : 3); }
            catch (OrderException caught) { throw new InvalidOperationException($"order {caught.Order}", caught); }
        }));
        Assert.Equal("Order 5 is 2.5 over.", Assert.IsType<OrderException>(thrown.InnerException).Message);
    }

    [Theory, EachDevice]
    public void AnExceptionIsKept(Device device) => device.ThrowsLikeClr<OrderException>(run => run.For(4, i =>
    {
        Exception? first = null;
        for (int attempt = 0; attempt < i; attempt++)
        {
            try { Place(1 + 4 * attempt); }
            catch (Exception caught) { first ??= caught; }
        }
        if (first != null)
            throw first;
    }));

    [Theory, EachDevice]
    public void LibraryExceptionsAreCaughtAroundCollectionsAndQueries(Device device)
    {
        Dictionary<int, int> squares = Enumerable.Range(0, 9).ToDictionary(k => k, k => k * k);
        List<int> list = [1, 2, 3];
        device.MapsLikeClr(i =>
        {
            try { return squares[i / 3] + list[i % 4] + list.First(k => k > i % 5); }
            catch (KeyNotFoundException) { return -1; }
            catch (ArgumentOutOfRangeException) { return -2; }
            catch (InvalidOperationException) { return -3; }
        });
    }

    private sealed class Lease(int[] log, int slot) : IDisposable
    {
        public void Dispose() => Log(ref log[slot], 2);
    }

    [Theory, EachDevice]
    public void UsingDisposesAnObjectUnlessItIsNull(Device device) => device.MatchesClr(run =>
    {
        var log = new int[Few];
        run.For(Few, i =>
        {
            try
            {
                using IDisposable? lease = i % 7 == 0 ? null : new Lease(log, i);
                Log(ref log[i], Place(i) % 10);
            }
            catch (Exception) { Log(ref log[i], 3); }
        });
        return log;
    });

    [Theory, EachDevice]
    public void ReadingAMessageIsRefused(Device device)
    {
        var o = new int[N];
        device.Refuses(i => { try { o[i] = 1 / i; } catch (Exception caught) { o[i] = caught.Message.Length; } });
    }
}
