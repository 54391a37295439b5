// An ordinary class hierarchy. Nothing in it knows about devices: all that it takes from Kiln is a random generator.
using Kiln;

namespace Samples;

internal sealed record Stock(double Spot, double Volatility, double Rate);

/// <summary>One possible future of a stock's price: a geometric Brownian motion.</summary>
internal sealed class PricePath(Stock stock, double yearsPerStep, Philox random)
{
    private readonly double drift = (stock.Rate - stock.Volatility * stock.Volatility / 2) * yearsPerStep;
    private readonly double spread = stock.Volatility * Math.Sqrt(yearsPerStep);
    private Philox random = random;

    public double Price { get; private set; } = stock.Spot;

    public double Step() => Price *= Math.Exp(drift + spread * random.NextNormalDouble());
}

internal abstract class Option(Stock stock, int weeks)
{
    protected int Weeks => weeks;

    /// <summary>The payoff in today's money on the path of that number, which is the same path on any device.</summary>
    public double Simulate(int number)
    {
        var path = new PricePath(stock, 1 / 52.0, new Philox(seed: 2024, stream: number));
        return Math.Exp(-stock.Rate * weeks / 52) * Payoff(path);
    }

    protected abstract double Payoff(PricePath path);
}

/// <summary>Pays what the last price is above the strike.</summary>
internal sealed class EuropeanCall(Stock stock, int weeks, double strike) : Option(stock, weeks)
{
    protected override double Payoff(PricePath path)
    {
        for (int week = 0; week < Weeks; week++)
            path.Step();
        return Math.Max(path.Price - strike, 0);
    }
}

/// <summary>Pays what the average price is above the strike.</summary>
internal sealed class AsianCall(Stock stock, int weeks, double strike) : Option(stock, weeks)
{
    protected override double Payoff(PricePath path)
    {
        double sum = 0;
        for (int week = 0; week < Weeks; week++)
            sum += path.Step();
        return Math.Max(sum / Weeks - strike, 0);
    }
}

/// <summary>A put that is void once the price reaches the barrier.</summary>
internal sealed class KnockOutPut(Stock stock, int weeks, double strike, double barrier) : Option(stock, weeks)
{
    protected override double Payoff(PricePath path)
    {
        for (int week = 0; week < Weeks; week++)
        {
            if (path.Step() >= barrier)
                return 0;
        }
        return Math.Max(strike - path.Price, 0);
    }
}

/// <summary>Pays what the last price is below the highest.</summary>
internal sealed class LookbackPut(Stock stock, int weeks) : Option(stock, weeks)
{
    protected override double Payoff(PricePath path)
    {
        double highest = path.Price;
        for (int week = 0; week < Weeks; week++)
            highest = Math.Max(highest, path.Step());
        return highest - path.Price;
    }
}
