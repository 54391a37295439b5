using System.Numerics;

namespace Kiln.Tests.Library;

/// <summary>Decimals, wide integers, dates and the like, from the base library's own code.</summary>
public class LargeValueTests
{
    private static readonly ulong[] Words = Bits(2 * Few, 1);

    [Theory, EachDevice]
    public void DecimalsAccrueInterest(Device device) => device.MapsLikeClr(i =>
    {
        decimal balance = 1000.05m * (i - 9);
        for (int month = 0; month < i % 4; month++)
            balance += Math.Round(balance * 0.0375m / 12, 2, MidpointRounding.ToEven);
        return balance;
    });

    [Theory, EachDevice]
    public void DecimalsAreComparedAndConverted(Device device) => device.MapsLikeClr(i =>
    {
        decimal value = (decimal)Words[i] / 7000;
        return (value > 1e15m, (double)value, (long)value, (decimal)(i * 0.1), decimal.Floor(-value), value % 0.3m);
    });

    [Theory, EachDevice]
    public void DecimalsOverflow(Device device)
    {
        var o = new decimal[Few];
        device.ThrowsLikeClr<OverflowException>(run => run.For(Few, i => o[i] = decimal.MaxValue / 30 * i));
        device.ThrowsLikeClr<DivideByZeroException>(run => run.For(Few, i => o[i] = 1m / (i - 4)));
    }

    [Theory, EachDevice]
    public void Int128DividesAndConverts(Device device) => device.MapsLikeClr(i =>
    {
        UInt128 product = (UInt128)Words[i] * Words[Few + i];
        return (product % 0xFFFFFFFF00000001, (Int128)product / -((Int128)Words[i] << i), (double)product,
            (Int128)(i * -1e30), UInt128.LeadingZeroCount(product >> i));
    });

    [Theory, EachDevice]
    public void BigIntegersGrow(Device device) => device.MapsLikeClr(i =>
    {
        BigInteger factorial = 1;
        for (int k = 2; k <= i; k++)
            factorial *= k;
        return (long)((factorial + 1) % 1_000_000_007);
    });

    [Theory, EachDevice]
    public void BusinessDaysAreFound(Device device)
    {
        var holiday = new DateOnly(2024, 3, 29);
        device.MapsLikeClr(i =>
        {
            DateOnly day = new DateOnly(2024, 1 + i % 12, 27).AddDays(i % 4);
            while (day == holiday || day.DayOfWeek is DayOfWeek.Saturday or DayOfWeek.Sunday)
                day = day.AddDays(1);
            return (day, day.DayOfYear, DateTime.DaysInMonth(2000 + i, 2), day.AddYears(i).Month);
        });
    }

    [Theory, EachDevice]
    public void TimesAndOffsetsAreComputed(Device device)
    {
        var open = new DateTimeOffset(2024, 6, 1, 9, 30, 0, TimeSpan.FromHours(-4));
        device.MapsLikeClr(i => (open.AddMinutes(i * 47.5).UtcDateTime.Hour, open.AddDays(i).ToUnixTimeSeconds(),
            new TimeOnly(23, i).AddHours(i).Minute, (TimeSpan.FromSeconds(i * 0.3) * 2.5).TotalMilliseconds));
    }

    [Theory, EachDevice]
    public void AnImpossibleDateThrows(Device device)
    {
        var o = new DateTime[Few];
        device.ThrowsLikeClr<ArgumentOutOfRangeException>(run =>
            run.For(Few, i => o[i] = new DateTime(2023, 2, i + 1)));
    }

    [Theory, EachDevice]
    public void GuidsAreCompared(Device device)
    {
        Guid[] ids = Make(Few, i => new Guid(Bytes(16, i % 9)));
        device.MapsLikeClr(i => (ids[i] == ids[3], ids[i].CompareTo(ids[4]), ids[i].GetHashCode()));
    }

    [Theory, EachDevice]
    public void ASeededRandomMadeInTheKernelGivesTheClrsNumbers(Device device) => device.MapsLikeClr(i =>
    {
        var random = new Random(i);
        return (random.Next(100), random.NextDouble());
    });

    [Theory, EachDevice]
    public void ComplexFunctionsAreClose(Device device)
    {
        static Complex Evaluate(int i)
        {
            var z = Complex.FromPolarCoordinates(0.2 + i * 0.05, i);
            return Complex.Exp(z) + Complex.Sqrt(z) * Complex.Log(z) + Complex.Pow(z, 2.5) + z.Magnitude;
        }

        var o = new Complex[Few];
        device.For(Few, i => o[i] = Evaluate(i));
        Assert.All(o, (z, i) => Assert.InRange((z - Evaluate(i)).Magnitude, 0, 1e-13));
    }
}
