using System.Buffers.Binary;
using System.Runtime.InteropServices;

namespace Kiln.Tests.Language;

public class SpanTests
{
    private static ReadOnlySpan<byte> Salt => [3, 141, 59, 26, 53];

    private static ReadOnlySpan<double> Weights => [0.1, 0.25, -0.3, 7e200];

    private static ReadOnlySpan<nint> Offsets => new nint[] { -4, 12, 1 };

    private static ReadOnlySpan<decimal> Rates => new[] { 0.5m, 1.25m };

    private static ReadOnlySpan<string> Names => new[] { "a", "bcd" };

    [Theory, EachDevice]
    public void ConstantsThatTheCompilerCachesInAnArrayAreRead(Device device)
    {
        var o = new (nint, decimal, int)[3];
        device.For(o.Length, i => o[i] = (Offsets[i], Rates[i % 2], Names[i % 2].Length));
        Assert.Equal([(-4, 0.5m, 1), (12, 1.25m, 3), (1, 0.5m, 1)], o);
    }

    [Theory, EachDevice]
    public void ConstantDataIsRead(Device device) => device.MatchesClr(run =>
    {
        var o = new (byte, double, byte, int)[N];
        run.For(N, i => o[i] = (Salt[i % Salt.Length], Weights[i % 4], "0123456789abcdef"u8[i % 16], Weights.Length));
        return o;
    });

    [Theory, EachDevice]
    public void WritesThroughASliceReachTheArray(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(6 * N, 1);
        run.For(N, i =>
        {
            Span<int> row = a.AsSpan(6 * i, 6)[1..^(i % 3)];
            foreach (ref int item in row)
                item += row.Length;
            row.Slice(1)[^1] = new Span<int>(a, 6 * i, 1)[0];
        });
        return a;
    });

    [Theory, EachDevice]
    public void WritingToAnEmptySliceChangesNothing(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N, 2);
        int[]? none = null;
        run.For(N, i =>
        {
            a.AsSpan(i, i % 2).Fill(7);
            a.AsSpan(N).Clear();
            none.AsSpan().Fill(9);
        });
        return a;
    });

    [Theory, EachDevice]
    public void OverlappingCopiesMoveInEitherDirection(Device device) => device.MatchesClr(run =>
    {
        byte[] a = Bytes(37 * 40, 3);
        var fitted = new bool[37];
        run.For(37, i =>
        {
            Span<byte> row = a.AsSpan(40 * i, 40);
            row.Slice(i % 3, i).CopyTo(row[(i % 4)..]);
            fitted[i] = row[..i].TryCopyTo(row[20..]);
        });
        return (a, fitted);
    });

    [Theory, EachDevice]
    public void SpansAreSearchedAndCompared(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(80, 4, 0, 12);
        var o = new (int, int, bool, bool)[37];
        run.For(o.Length, i =>
        {
            ReadOnlySpan<int> window = a.AsSpan(i, i);
            o[i] = (window.IndexOf(7), window.LastIndexOf(3), window.Contains(11),
                window.SequenceEqual(a.AsSpan(1, i)));
        });
        return o;
    });

    [Theory, EachDevice]
    public void SpansAreReversedAndBisected(Device device) => device.MatchesClr(run =>
    {
        int[] rows = Ints(37 * 9, 5), squares = Make(12, k => k * k), found = new int[37];
        run.For(37, i =>
        {
            rows.AsSpan(9 * i, i % 10).Reverse();
            found[i] = squares.AsSpan().BinarySearch(i);
        });
        return (rows, found);
    });

    [Theory, EachDevice]
    public void SpansAreCastToOtherElementTypes(Device device) => device.MatchesClr(run =>
    {
        ulong[] words = Bits(N, 6);
        run.For(N, i =>
        {
            Span<ushort> halves = MemoryMarshal.Cast<ulong, ushort>(words.AsSpan(i, 1));
            halves[i % 4] = MemoryMarshal.AsBytes(halves)[i % 8];
        });
        return words;
    });

    [Theory, EachDevice]
    public void ValuesAreReadAndWrittenAtOddOffsets(Device device) => device.MatchesClr(run =>
    {
        byte[] source = Bytes(N + 8, 7), wire = new byte[5 * N];
        var o = new (long, short, uint)[N];
        run.For(N, i =>
        {
            o[i] = (BitConverter.ToInt64(source, i), BinaryPrimitives.ReadInt16BigEndian(source.AsSpan(i)),
                MemoryMarshal.Read<uint>(source.AsSpan(i)));
            BinaryPrimitives.WriteSingleBigEndian(wire.AsSpan(5 * i + 1), i / 7f);
        });
        return (o, wire);
    });

    [Theory, EachDevice]
    public void StackMemoryIsPrivateAndStartsZeroed(Device device) => device.MatchesClr(run =>
    {
        int[] a = Ints(N + 10, 8, 0, 16), o = new int[N];
        run.For(N, i =>
        {
            Span<int> histogram = stackalloc int[16];
            for (int k = 0; k < 10; k++)
                histogram[a[i + k]]++;
            foreach (int count in histogram)
                o[i] = o[i] * 3 + count;
        });
        return o;
    });

    [Theory, EachDevice]
    public void StackMemoryOfAHelperIsZeroedOnEveryCall(Device device) => device.MatchesClr(run =>
    {
        static int Mark(int at)
        {
            Span<byte> marks = stackalloc byte[5];
            marks[at % 5] += 1;
            return marks[0] + 2 * marks[3];
        }

        var o = new int[37];
        run.For(o.Length, i =>
        {
            for (int k = 0; k < i; k++)
                o[i] += Mark(k);
        });
        return o;
    });

    [Theory, EachDevice]
    public void StackMemoryMayHaveADifferentSizeInEachItem(Device device) => device.MatchesClr(run =>
    {
        float[] x = Floats(37 + 9, 9, -1, 1), medians = new float[37];
        run.For(medians.Length, i =>
        {
            Span<float> window = stackalloc float[1 + i % 9];
            x.AsSpan(i, window.Length).CopyTo(window);
            for (int next = 1; next < window.Length; next++)
            {
                for (int k = next; k > 0 && window[k] < window[k - 1]; k--)
                    (window[k], window[k - 1]) = (window[k - 1], window[k]);
            }
            medians[i] = window[window.Length / 2];
        });
        return medians;
    });

    [Theory, EachDevice]
    public void StackMemoryMayHaveACapturedSize(Device device) => device.MatchesClr(run =>
    {
        var o = new long[37];
        foreach (int size in (int[])[0, 3, 20])
        {
            run.For(o.Length, i =>
            {
                Span<long> first = stackalloc long[size], second = stackalloc long[size + 1];
                first.Fill(i);
                second[^1] = 5;
                for (int k = 0; k < size; k++)
                    o[i] += first[k] + second[k + 1];
            });
        }
        return o;
    });

    [Theory, EachDevice]
    public void SpansAreInitialisedInPlace(Device device) => device.MatchesClr(run =>
    {
        static int Sum(params ReadOnlySpan<int> terms) => terms is [var first, .., var last] ? first + last : -1;

        var o = new (int, short, float, int)[N];
        run.For(N, i =>
        {
            Span<int> mixed = stackalloc[] { i, 2, i * i };
            Span<short> constants = stackalloc short[] { 2, 3, 5, 7, 11 };
            Span<float> collected = [i, 0.5f, -i];
            o[i] = (mixed[i % 3], constants[i % 5], collected[i % 3], Sum(i, 1, 2 * i) + Sum(i));
        });
        return o;
    });

    [Theory, EachDevice]
    public void ASpanIsOnTheStackInSomeItemsAndInAnArrayInOthers(Device device) => device.MatchesClr(run =>
    {
        int[] spill = new int[4 * N], o = new int[N];
        run.For(N, i =>
        {
            Span<int> scratch = i % 3 == 0 ? spill.AsSpan(4 * i, 4) : stackalloc int[4];
            for (int k = 0; k < 4; k++)
                scratch[k] = i + k;
            o[i] = scratch[i % 4];
        });
        return (spill, o);
    });

    [Theory, EachDevice]
    public void CapturedStringsAreRead(Device device) => device.MatchesClr(run =>
    {
        string text = "Grüße, κόσμε " + N, empty = "";
        var o = new (char, int, char)[N];
        run.For(N, i => o[i] = (text[i % text.Length], empty.Length, text.AsSpan(2)[i % 5]));
        return o;
    });

    [Theory, EachDevice]
    public void StringLiteralsAreRead(Device device) => device.MatchesClr(run =>
    {
        var o = new char[N];
        run.For(N, i => o[i] = (i % 3 == 0 ? "ACGT" : "wxyz!")[i % 4]);
        return o;
    });
}
