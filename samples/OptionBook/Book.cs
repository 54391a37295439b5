using Kiln;

namespace Samples;

/// <summary>Some options, and the two ways to price them.</summary>
internal static class Book
{
    /// <summary>A made-up book, the same in every run.</summary>
    public static List<Option> Create(int count)
    {
        var random = new Random(1);
        return [.. Enumerable.Range(0, count).Select<int, Option>(i =>
        {
            var stock = new Stock(Spot: random.Next(50, 150), Volatility: random.Next(15, 45) / 100.0, Rate: 0.03);
            double strike = stock.Spot * random.Next(90, 110) / 100;
            int weeks = random.Next(13, 53);
            return (i % 4) switch
            {
                0 => new EuropeanCall(stock, weeks, strike),
                1 => new AsianCall(stock, weeks, strike),
                2 => new KnockOutPut(stock, weeks, strike, barrier: 1.25 * stock.Spot),
                _ => new LookbackPut(stock, weeks),
            };
        })];
    }

    /// <summary>Each option's average payoff: a row of paths for each, which is never stored.</summary>
    public static double[] Price(Device device, List<Option> book, int paths) =>
        device.Range(book.Count * paths).Select(i => book[i / paths].Simulate(i % paths)).Rows(paths)
            .Average().ToArray();

    public static double[] PriceWithParallelFor(List<Option> book, int paths)
    {
        var prices = new double[book.Count];
        Parallel.For(0, book.Count, i =>
        {
            double sum = 0;
            for (int path = 0; path < paths; path++)
                sum += book[i].Simulate(path);
            prices[i] = sum / paths;
        });
        return prices;
    }

    /// <summary>The last bits differ, since Exp may, and since a query adds in another order than a loop.</summary>
    public static bool Agree(double[] prices, double[] expected) =>
        prices.Length == expected.Length && prices.Zip(expected).All(pair => Math.Abs(pair.First - pair.Second) < 1e-9);
}
