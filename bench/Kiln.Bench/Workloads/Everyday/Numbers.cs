namespace Kiln.Bench.Workloads;

internal static class Numbers
{
    /// <summary>Raises each number to the power 65,537, modulo a captured prime, in 64-bit arithmetic.</summary>
    public static Workload ModularPower(int count)
    {
        long modulus = 1_000_000_007, exponent = 65_537;
        long[] bases = new Random(47).Many(count, r => r.NextInt64(modulus)), powers = new long[count];
        return new(count, i =>
        {
            long power = 1, square = bases[i];
            for (long rest = exponent; rest > 0; rest >>= 1)
            {
                if ((rest & 1) != 0)
                    power = power * square % modulus;
                square = square * square % modulus;
            }
            powers[i] = power;
        }, powers);
    }

    /// <summary>Turns time stamps into calendar months and hours.</summary>
    public static Workload Calendar(int count)
    {
        DateTime[] stamps = new Random(48).Many(count, r => DateTime.UnixEpoch.AddSeconds(r.Next()));
        var keys = new int[count];
        return new(count, i => keys[i] = (stamps[i].Year * 12 + stamps[i].Month) * 24 + stamps[i].Hour, keys);
    }

    /// <summary>Great-circle distances from one place.</summary>
    public static Workload Haversine(int count)
    {
        (double Latitude, double Longitude)[] places =
            new Random(49).Many(count, r => (180 * r.NextDouble() - 90, 360 * r.NextDouble() - 180));
        double latitude = 48.2, longitude = 16.4;
        var kilometres = new double[count];
        return new(count, i =>
        {
            double north = double.DegreesToRadians(places[i].Latitude - latitude);
            double east = double.DegreesToRadians(places[i].Longitude - longitude);
            double a = Math.Pow(Math.Sin(north / 2), 2) + Math.Cos(double.DegreesToRadians(latitude))
                * Math.Cos(double.DegreesToRadians(places[i].Latitude)) * Math.Pow(Math.Sin(east / 2), 2);
            kilometres[i] = 2 * 6371 * Math.Atan2(Math.Sqrt(a), Math.Sqrt(1 - a));
        }, kilometres)
        { Tolerance = 1e-12 };
    }
}
