namespace Kiln.Tests.Exceptions;

/// <summary>
/// A guard that replaces checks must hold only if none would fail. Each kernel runs with parameters on both sides of
/// its limits, and with those that make its index arithmetic wrap.
/// </summary>
public class GuardTests
{
    private const int Items = 70;
    private static readonly int[] Parameters =
        [int.MinValue, -(1 << 26), -70, -3, -1, 0, 1, 2, 3, 5, 69, 1 << 26, int.MaxValue];

    private static (int[] Results, bool Throws) Outcome(Action<int[]> run)
    {
        var results = new int[Items];
        try
        {
            run(results);
            return (results, false);
        }
        catch (Exception thrown) when (thrown is IndexOutOfRangeException or OverflowException)
        {
            return ([], true);
        }
    }

    /// <summary>
    /// Runs each pair of parameters with the shortest array that is enough, if any, and with one less.
    /// </summary>
    private static void Sweep(Device device, Func<int[], int[], int, int, Action<int>> kernel)
    {
        const int Longest = 400;
        int[] data = Make(Longest, i => i * 7 % 11);
        foreach ((int p, int q) in Parameters.SelectMany(p => Parameters.Select(q => (p, q))))
        {
            (int[] Results, bool Throws) On(Device runner, int length) =>
                Outcome(results => runner.For(Items, kernel(data[..length], results, p, q)));

            int tooShort = -1, enough = Longest;
            bool canPass = !On(Device.Debug, enough).Throws;
            while (canPass && enough - tooShort > 1)
            {
                int middle = (tooShort + enough) / 2;
                (tooShort, enough) = On(Device.Debug, middle).Throws ? (middle, enough) : (tooShort, middle);
            }
            foreach (int length in (int[])(tooShort < 0 ? [enough] : [tooShort, enough]))
            {
                var (expected, actual) = (On(Device.Debug, length), On(device, length));
                Assert.True(
                    expected.Throws == actual.Throws && expected.Results.SequenceEqual(actual.Results),
                    $"p = {p}, q = {q}, length {length}: the CLR throws: {expected.Throws}; Kiln: {actual.Throws}");
            }
        }
    }

    [Theory, EachDevice]
    public void AffineIndex(Device device) => Sweep(device, (a, o, p, q) => i => o[i] = a[i * p + q]);

    [Theory, EachDevice]
    public void LongIndex(Device device) => Sweep(device, (a, o, p, q) => i => o[i] = a[(long)p * i + (uint)q]);

    [Theory, EachDevice]
    public void QuotientAndRemainder(Device device) =>
        Sweep(device, (a, o, p, q) => i => o[i] = a[(i + p) / (q | 1)] + a[(i + p) % (q | 1)]);

    [Theory, EachDevice]
    public void MaskShiftAndUnsignedRemainder(Device device) =>
        Sweep(device, (a, o, p, q) => i => o[i] = a[(i * 5 & p) >> 1] + a[(uint)(i - 9) % (uint)(q | 1)]);

    [Theory, EachDevice]
    public void ClampsAndAbsoluteValue(Device device) => Sweep(device, (a, o, p, q) => i =>
        o[i] = a[Math.Min(Math.Max(i + p, 0), q)] + a[i - q < 0 ? q - i : i - q]);

    [Theory, EachDevice]
    public void EdgeTests(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        if (i == 0 || i < p || i >= Items - q)
            o[i] = -1;
        else
            o[i] = a[i - 1] + a[i + 1];
    });

    [Theory, EachDevice]
    public void RisingCounterWithAStep(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (int k = p; k <= q; k += 4)
            o[i] += a[k + 3];
    });

    [Theory, EachDevice]
    public void FallingCounter(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (int k = i + p; k > q; k--)
            o[i] += a[k];
    });

    [Theory, EachDevice]
    public void CounterThatMustMeetItsLimit(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (int k = p; k != q; k++)
            o[i] += a[k + i];
    });

    [Theory, EachDevice]
    public void UnsignedCounters(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (uint k = (uint)p; k < (uint)q; k++)
            o[i] += a[k];
        for (uint k = (uint)q; k > (uint)p; k -= 2)
            o[i] += a[(int)k + 1];
    });

    [Theory, EachDevice]
    public void CounterWhoseStepIsAParameter(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (int k = i; k < q && p != 0; k += p)
            o[i] += a[k];
    });

    [Theory, EachDevice]
    public void VariableThatMovesInNestedLoops(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        int tap = 0;
        for (int y = 0; y < (p & 7); y++)
        {
            for (int x = -y; x <= (q & 7); x++)
                o[i] += a[tap++];
            if ((i + y) % 3 == 0)
                tap += q;
        }
    });

    [Theory, EachDevice]
    public void BoundsThatAreData(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        for (int k = a[i] + p; k < a[i + 1] + q; k++)
            o[i] += a[k * 9];
    });

    [Theory, EachDevice]
    public void GatherThatRepeatsInEachOuterIteration(Device device) => Sweep(device, (a, o, p, q) => i =>
    {
        int sum = 0;
        for (int c = 0; c < (q & 3); c++)
        {
            for (int d = 0; d < (p & 511) + c; d++)
                sum = sum * 3 + a[i % 4 * q + d];
        }
        o[i] = sum;
    });
}
