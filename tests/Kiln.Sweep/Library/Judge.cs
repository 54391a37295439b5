using System.Numerics;
using System.Runtime.InteropServices;

namespace Kiln.Sweep.Library;

/// <summary>From the best to the worst.</summary>
internal enum Verdict { Identical, Close, Unspecified, Refused, Wrong }

/// <summary>The rules by which a call agrees with the CLR's. docs/accuracy.md states them.</summary>
internal static class Judge
{
    private const int Ulps = 8, Nudges = 8;

    /// <summary>Their series cancel inside, so the CLR's own results are some 100 ULPs from the true ones.</summary>
    private const int SpecialUlps = 1024;

    public static Verdict Of(Trial trial, ulong[] row, Outcome expected, Outcome actual)
    {
        if (expected.IsIdenticalTo(actual))
            return Verdict.Identical;
        if (expected.Failure is not null || actual.Failure is not null)
            return Verdict.Wrong;
        Subject subject = trial.Subject;
        object[] wanted = Rows.Parts(expected.Row.Span, subject.Outputs);
        object[] got = Rows.Parts(actual.Row.Span, subject.Outputs);
        if (wanted.Zip(got).All(pair => AreSame(pair.First, pair.Second)))
            return Verdict.Identical;
        if (IsLeftOpen(subject, Rows.Parts(row, subject.Inputs), wanted, got))
            return Verdict.Unspecified;
        return Reach.IsApproximate(subject.Code) && IsClose(trial, row, wanted, got) ? Verdict.Close : Verdict.Wrong;
    }

    /// <summary>All NaNs are alike, but the two zeros are not.</summary>
    private static bool AreSame(object wanted, object got) =>
        wanted.Equals(got) && (RealOf(wanted) is not 0 || 1 / RealOf(wanted) == 1 / RealOf(got));

    /// <summary>Whether .NET's own documentation leaves the result to the processor.</summary>
    private static bool IsLeftOpen(Subject subject, object[] arguments, object[] wanted, object[] got)
    {
        string name = subject.Method.Name;
        double[] reals = [.. arguments.Select(RealOf).OfType<double>()];
        if (name is "ReciprocalEstimate" or "ReciprocalSqrtEstimate")
        {
            // The processor's estimate has 11 bits or more, and may take a subnormal number for zero.
            double exact = 1 / (name == "ReciprocalEstimate" ? reals[0] : Math.Sqrt(reals[0]));
            return Math.Abs(RealOf(got[0])!.Value - exact) <= 2 * UlpOf(got[0]) || AreSame(got[0], (float)exact);
        }
        if (name is "MinNative" or "MaxNative" or "ClampNative")
            return reals.Any(double.IsNaN) || reals.Count(x => x == 0) > 1;
        if (name == "ShuffleNative")
        {
            // Only the lanes whose index is out of range.
            return arguments[^wanted.Length..].Index().All(lane => AreSame(wanted[lane.Index], got[lane.Index])
                || Convert.ToDecimal(lane.Item) is var index && (index < 0 || index >= wanted.Length));
        }
        if (name.StartsWith("ConvertTo", StringComparison.Ordinal) && name.EndsWith("Native", StringComparison.Ordinal))
        {
            // Only where the number does not fit the integer.
            return reals.Zip(wanted, got).All(lane => AreSame(lane.Second, lane.Third) || !double.IsFinite(lane.First)
                || $"{lane.Second}" != $"{new BigInteger(lane.First)}");
        }
        return false;
    }

    /// <summary>
    /// One ULP in a transcendental function grows as much as the method magnifies any other small change. So the bound
    /// is a few ULPs of the largest part of the result, and a few times what the next floats do to the CLR's own.
    /// </summary>
    private static bool IsClose(Trial trial, ulong[] row, object[] wanted, object[] got)
    {
        var random = new Random(1);
        object[][] near =
        [
            wanted,
            .. Enumerable.Range(0, Nudges).Select(_ => trial.OnClr(Nudged(trial.Subject, row, random)))
                .Where(outcome => outcome.Failure is null)
                .Select(outcome => Rows.Parts(outcome.Row.Span, trial.Subject.Outputs)),
        ];
        double slack = near
            .SelectMany(parts => parts.Zip(wanted, (moved, part) => Math.Abs(RealOf(moved) - RealOf(part) ?? 0)))
            .Where(double.IsFinite).Concat(wanted.Select(UlpOf)).Max();
        if (trial.Subject.IsSpecialFunction)
            slack = Math.Max(slack, SpecialUlps / Ulps * wanted.Max(UlpOf));

        bool IsNear(object part, int index) => RealOf(part) is { } real && !double.IsFinite(real)
            ? near.Any(parts => AreSame(parts[index], part))
            : AreSame(wanted[index], part) ||
                (RealOf(part) - RealOf(wanted[index]) is { } error and not 0 && Math.Abs(error) <= Ulps * slack);

        return got.Select(IsNear).All(isNear => isNear);
    }

    /// <summary>Moves each floating-point number of the arguments by up to two ULPs.</summary>
    private static ulong[] Nudged(Subject subject, ulong[] row, Random random)
    {
        ulong[] near = [.. row];
        foreach ((Type type, int at) in subject.Inputs.Zip(Rows.Offsets(subject.Inputs)))
        {
            object[] parts = Rows.Parts(row.AsSpan(at), [type]);
            if (parts[0] is double)
                Nudge(MemoryMarshal.Cast<ulong, double>(near.AsSpan(at))[..parts.Length], random);
            else if (parts[0] is float)
                Nudge(MemoryMarshal.Cast<ulong, float>(near.AsSpan(at))[..parts.Length], random);
        }
        return near;
    }

    private static void Nudge<T>(Span<T> numbers, Random random) where T : IFloatingPointIeee754<T>
    {
        foreach (ref T number in numbers)
        {
            for (int steps = random.Next(-2, 3); steps != 0 && T.IsFinite(number); steps -= Math.Sign(steps))
                number = steps > 0 ? T.BitIncrement(number) : T.BitDecrement(number);
        }
    }

    private static double? RealOf(object part) => part switch
    {
        Half number => (double)number,
        float number => number,
        double number => number,
        _ => null,
    };

    private static double UlpOf(object part) => part switch
    {
        Half number => UlpOf(number),
        float number => UlpOf(number),
        double number => UlpOf(number),
        _ => 0,
    };

    private static double UlpOf<T>(T number) where T : IFloatingPointIeee754<T> =>
        T.IsFinite(number) ? double.CreateChecked(T.Abs(number) - T.BitDecrement(T.Abs(number))) : 0;
}
