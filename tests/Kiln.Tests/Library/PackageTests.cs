using System.IO.Hashing;
using MathNet.Numerics;
using MathNet.Numerics.Distributions;

namespace Kiln.Tests.Library;

/// <summary>Libraries from NuGet that know nothing of Kiln.</summary>
public class PackageTests
{
    private static readonly byte[] Data = Bytes(Few * 9, 1);

    /// <summary>For functions built on exp and log, whose last bits may differ from the CLR's.</summary>
    private static void IsClose(Device device, Func<double, double> function)
    {
        double[] x = Doubles(Few, 2, 0.01, 0.99), o = new double[Few];
        device.For(Few, i => o[i] = function(x[i]));
        Assert.All(o, (actual, i) =>
            Assert.Equal(function(x[i]), actual, tolerance: 1e-12 * Math.Max(1, Math.Abs(actual))));
    }

    [Theory, EachDevice]
    public void MathNetErrorFunctions(Device device) =>
        IsClose(device, x => SpecialFunctions.Erf(8 * x - 4) + SpecialFunctions.Erfc(x) + SpecialFunctions.ErfInv(x));

    [Theory, EachDevice]
    public void MathNetGammaFunctions(Device device) => IsClose(device, x =>
        SpecialFunctions.Gamma(5 * x) + SpecialFunctions.GammaLn(90 * x) + SpecialFunctions.DiGamma(x) +
        SpecialFunctions.GammaLowerRegularized(2.5, 6 * x) + SpecialFunctions.BetaRegularized(2, 3, x));

    [Theory, EachDevice]
    public void MathNetTablesAndBesselFunctions(Device device) => IsClose(device, x =>
        SpecialFunctions.Factorial((int)(9 * x)) + SpecialFunctions.Binomial(9, (int)(9 * x)) +
        SpecialFunctions.BesselI0(9 * x));

    [Theory, EachDevice]
    public void MathNetNormalDistribution(Device device)
    {
        IsClose(device, x => Normal.CDF(0, 1, 4 * x - 2) + Normal.PDF(1, 2, x) + Normal.InvCDF(0, 1, x));
        var captured = new Normal(0.5, 2);
        IsClose(device, x => captured.CumulativeDistribution(x) + captured.Density(x));
    }

    [Theory, EachDevice]
    public void MathNetRejectsBadArguments(Device device) =>
        device.ThrowsLikeClr<ArgumentException>(run => run.For(Few, i => Normal.CDF(0, 30 - i, 1)));

    [Theory, EachDevice]
    public void XxHash32And64(Device device) => device.MapsLikeClr(i =>
        (XxHash32.HashToUInt32(Data.AsSpan(i, 2 * i), seed: i), XxHash64.HashToUInt64(Data.AsSpan(i, 3 * i))));

    [Theory, EachDevice]
    public void XxHash3And128(Device device) => device.MapsLikeClr(i =>
        (XxHash3.HashToUInt64(Data.AsSpan(i, 8 * i), seed: i % 2), XxHash128.HashToUInt128(Data.AsSpan(0, 8 * i))));

    [Theory, EachDevice]
    public void AHashObjectIsFedInPieces(Device device) => device.MapsLikeClr(i =>
    {
        var hash = new XxHash64(seed: 7);
        hash.Append(Data.AsSpan(0, i));
        hash.Append(Data.AsSpan(i, 20));
        return hash.GetCurrentHashAsUInt64();
    });

    [Theory, EachDevice]
    public void CyclicRedundancyChecks(Device device) =>
        device.MapsLikeClr(i => (Crc32.HashToUInt32(Data.AsSpan(i, i)), Crc64.HashToUInt64(Data.AsSpan(i, i))));
}
