namespace Kiln.Bench.Workloads;

/// <summary>Closed-form European call and put prices in single precision.</summary>
internal static class BlackScholes
{
    public static Workload Create(Size size)
    {
        int count = size == Size.Full ? 4_000_000 : 1000;
        var random = new Random(2);
        var arguments = new
        {
            count,
            rate = 0.03f,
            spot = random.Floats(count, 50, 150),
            strike = random.Floats(count, 50, 150),
            years = random.Floats(count, 0.25f, 5),
            volatility = random.Floats(count, 0.1f, 0.6f),
            call = new float[count],
            put = new float[count],
        };
        return new(new Launch(typeof(Kernel<>), count, arguments), arguments.call, arguments.put) { Tolerance = 1e-5 };
    }

    internal struct Kernel<TFloats>(
        float rate, TFloats spot, TFloats strike, TFloats years, TFloats volatility, TFloats call, TFloats put)
        : IPortable1D where TFloats : struct, IArray<float>
    {
        public void Run(int i)
        {
            float s = spot[i], k = strike[i], t = years[i], v = volatility[i];
            float spread = v * MathF.Sqrt(t);
            float d1 = (MathF.Log(s / k) + (rate + 0.5f * v * v) * t) / spread;
            float n1 = NormalCdf(d1), n2 = NormalCdf(d1 - spread);
            float discounted = k * MathF.Exp(-rate * t);
            call[i] = s * n1 - discounted * n2;
            put[i] = discounted * (1 - n2) - s * (1 - n1);
        }
    }

    // Abramowitz and Stegun, formula 26.2.17.
    private static float NormalCdf(float x)
    {
        float t = 1 / (1 + 0.2316419f * MathF.Abs(x));
        float series =
            t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
        float tail = 0.39894228f * MathF.Exp(-0.5f * x * x) * series;
        return x > 0 ? 1 - tail : tail;
    }
}
