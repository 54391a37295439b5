using System.Numerics;
using Kiln.Tests.Library;

namespace Kiln.Sweep.Accuracy;

/// <summary>Measures the largest error of each transcendental function on one device.</summary>
internal static class ErrorTable
{
    private const string Heading = "| Function |";

    public static (int Passed, int Failed) Run(Settings settings)
    {
        Device device = settings.Device;
        int count = settings.Inputs ?? 20_000, failed = 0;
        double bound = device == Device.Cpu ? 1 : 3;
        Dictionary<string, string> cells = [];
        foreach (Transcendental function in Enum.GetValues<Transcendental>())
        {
            (float[] x, float[] y) = Draw<float>(function, count);
            var floats = new float[count];
            device.For(count, i => floats[i] = function.Of(x[i], y[i]));
            (double[] u, double[] v) = Draw<double>(function, count);
            var doubles = new double[count];
            device.For(count, i => doubles[i] = function.Of(u[i], v[i]));

            (double Ulps, string At)[] worst = [Worst(function, x, y, floats), Worst(function, u, v, doubles)];
            string cell = string.Join(" / ", worst.Select(error => $"{Math.Ceiling(100 * error.Ulps) / 100:F2}"));
            cells[$"`{function}`"] = cell;
            Console.WriteLine($"{function,-12} {cell} ULP, at {worst[0].At} and {worst[1].At}");
            foreach ((double ulps, string at) in worst.Where(error => error.Ulps > bound))
            {
                failed++;
                Console.WriteLine($"FAILED: {function}{at} is {ulps:F2} ULP off, and the bound is {bound}.");
            }
        }
        if (settings.Table is { } path)
            File.WriteAllLines(path, WithColumn(File.ReadAllLines(path), $"`{device.Id.Split(':')[0]}`", cells));
        return (2 * cells.Count - failed, failed);
    }

    private static (double Ulps, string At) Worst<T>(Transcendental function, T[] x, T[] y, T[] results)
        where T : IFloatingPointIeee754<T>
    {
        static int LastPlace(double value) => (int)Math.Max(
            Math.ILogB(value) + 1L - T.One.GetSignificandBitLength(), T.ILogB(T.Epsilon));

        double Error(int i)
        {
            (double value, double ulps) = Mpfr.Compare(function, double.CreateChecked(x[i]), double.CreateChecked(y[i]),
                double.CreateChecked(results[i]), value => double.IsFinite(value) ? LastPlace(value) : 0);
            T rounded = T.CreateTruncating(value);
            return T.IsFinite(rounded) && T.IsFinite(results[i]) ? ulps
                : rounded.Equals(results[i]) ? 0 : double.PositiveInfinity;
        }

        int worst = Enumerable.Range(0, results.Length).MaxBy(Error);
        bool takesTwo = function is Transcendental.Atan2 or Transcendental.Pow;
        return (Error(worst), takesTwo ? $"({x[worst]}, {y[worst]})" : $"({x[worst]})");
    }

    /// <summary>A quarter each: any magnitude, small numbers, the range of Exp, and where digits cancel.</summary>
    private static (T[] X, T[] Y) Draw<T>(Transcendental function, int count) where T : IFloatingPointIeee754<T>
    {
        var random = new Random((int)function);
        int least = T.ILogB(T.Epsilon), digits = T.One.GetSignificandBitLength(), greatest = 2 - least - digits;
        double Within(double limit) => limit * (2 * random.NextDouble() - 1);
        double Near(double place) => place + Math.ScaleB(Within(1), -random.Next(digits));
        double Argument(int kind) => (kind % 4) switch
        {
            0 => Math.ScaleB(Within(1), random.Next(least, greatest + 1)),
            1 => Within(kind % 8 == 1 ? 1 : 10),
            2 => Within(-least * Math.Log(2)),
            _ => Near(kind % 8 == 3 ? 2 * random.Next(2) - 1 : Math.PI / 2 * random.Next(-1000, 1000)),
        };

        T[] x = [.. Enumerable.Range(0, count).Select(i => T.CreateTruncating(Argument(i)))];
        if (function is Transcendental.Log or Transcendental.Log2 or Transcendental.Log10 or Transcendental.Acosh
            or Transcendental.Pow)
            x = Array.ConvertAll(x, T.Abs);
        // Most powers of random numbers would overflow or vanish.
        return (x, Array.ConvertAll(x, first => T.CreateTruncating(function == Transcendental.Pow
            ? Within(random.Next(2) == 0 ? 4 : -least) / Math.Log2(double.CreateChecked(first))
            : Argument(random.Next(8)))));
    }

    /// <summary>The lines of a page, with the cells of one column of its table replaced.</summary>
    private static IEnumerable<string> WithColumn(string[] lines, string title, Dictionary<string, string> cells)
    {
        static string[] Split(string line) => line.Split('|', StringSplitOptions.TrimEntries);

        string heading = lines.Single(line => line.StartsWith(Heading, StringComparison.Ordinal));
        int column = Array.IndexOf(Split(heading), title);
        return lines.Select(line => Split(line) is ["", var name, ..] row && cells.TryGetValue(name, out string? cell)
            ? string.Join(" | ", row.Select((old, index) => index == column ? cell : old)).Trim()
            : line);
    }
}
