namespace Kiln.Bench.Workloads;

/// <summary>Discounted payoffs of an arithmetic Asian call, one simulated path per item.</summary>
internal static class MonteCarlo
{
    public static Workload Create(Size size)
    {
        int paths = size == Size.Full ? 65_536 : 70, steps = 64;
        double rate = 0.03, volatility = 0.25, years = 1, dt = years / steps;
        var arguments = new
        {
            paths,
            steps,
            seed = 7UL,
            spot = 100.0,
            strike = 100.0,
            drift = (rate - 0.5 * volatility * volatility) * dt,
            diffusion = volatility * Math.Sqrt(dt),
            discount = Math.Exp(-rate * years),
            payoff = new double[paths],
        };
        return new(new Launch(typeof(Kernel<>), paths, arguments), arguments.payoff) { Tolerance = 1e-12 };
    }

    internal struct Kernel<TDoubles>(
        int steps, ulong seed, double spot, double strike, double drift, double diffusion, double discount,
        TDoubles payoff) : IPortable1D where TDoubles : struct, IArray<double>
    {
        public void Run(int path)
        {
            var random = new CounterRandom(seed, path);
            double price = spot, total = 0;
            for (int step = 0; step < steps; step++)
            {
                price *= Math.Exp(drift + diffusion * random.NextNormal());
                total += price;
            }
            payoff[path] = discount * Math.Max(total / steps - strike, 0);
        }
    }

    /// <summary>Each draw is a hash of the key and a counter, so streams are independent.</summary>
    private struct CounterRandom(ulong key, int stream)
    {
        private ulong counter = (ulong)stream << 32;

        // Box-Muller transform.
        public double NextNormal() => Math.Sqrt(-2 * Math.Log(NextUniform())) * Math.Cos(Math.Tau * NextUniform());

        // Uniform in (0, 1].
        private double NextUniform()
        {
            ulong z = key + ++counter * 0x9E3779B97F4A7C15;
            z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
            z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
            z ^= z >> 31;
            return ((long)(z >> 11) + 1) * (1.0 / (1L << 53));
        }
    }
}
