namespace Kiln.Bench.Workloads;

internal static class Finance
{
    /// <summary>In F#: coupon bonds discounted along an interpolated yield curve.</summary>
    public static Workload BondPrices(int count)
    {
        var (body, prices) = FSharp.Bonds.prices(count);
        return new(count, body, prices) { Tolerance = 1e-12 };
    }

    /// <summary>Values a list of 12 contracts of three classes under each scenario for the spot price.</summary>
    public static Workload RiskScenarios(int count)
    {
        var random = new Random(30);
        List<Contract> book = [.. random.Many<Contract>(12, r => r.Next(3) switch
        {
            0 => new Forward(r.Between(80, 120)) { Quantity = r.Next(-50, 50) },
            1 => new Option(r.Between(80, 120), isCall: r.Next(2) == 0) { Quantity = r.Next(-50, 50) },
            _ => new Corridor(r.Between(70, 100), r.Between(100, 130)) { Quantity = r.Next(-50, 50) },
        })];
        double[] spots = random.Many(count, r => 50 + 100 * r.NextDouble()), values = new double[count];
        return new(count, i =>
        {
            double total = 0;
            foreach (Contract contract in book)
                total += contract.Quantity * contract.Payoff(spots[i]);
            values[i] = total;
        }, values);
    }

    private abstract class Contract
    {
        public int Quantity { get; init; }

        public abstract double Payoff(double spot);
    }

    private sealed class Forward(double price) : Contract
    {
        public override double Payoff(double spot) => spot - price;
    }

    private sealed class Option(double strike, bool isCall) : Contract
    {
        public override double Payoff(double spot) => Math.Max(isCall ? spot - strike : strike - spot, 0);
    }

    private sealed class Corridor(double low, double high) : Contract
    {
        public override double Payoff(double spot) => spot >= low && spot <= high ? 1 : 0;
    }
}
