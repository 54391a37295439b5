using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Tests.Harness;

namespace Kiln.Sweep.Library;

/// <summary>Draws a method's arguments: edge values of their types, random values, and mixtures of the two.</summary>
internal sealed class Arguments(Subject subject)
{
    private static readonly Int128[] EdgeIntegers =
    [
        .. Inputs.EdgeInts.Select(x => (long)x).Union(Inputs.EdgeLongs).Select(x => (Int128)x),
        ulong.MaxValue, (Int128)1 << 64, (Int128)1 << 96, Int128.MaxValue, Int128.MinValue,
    ];

    private static readonly double[] EdgeReals =
    [
        .. Inputs.EdgeDoubles, 0.49999997f, 65504, 65520, 6e-8, 8388609, float.Epsilon, float.MaxValue, 1e-40, 1e-310,
        (double)decimal.MaxValue, -1.7014118346046923e38, 3.402823669209385e38,
    ];

    private static readonly decimal[] EdgeDecimals =
    [
        0m, -0.00m, 1m, -1m, 1.0m, 0.5m, 2.5m, -3.5m, 255.5m, -128.5m, 2147483647.5m, 1e-28m, 1m / 3, long.MinValue,
        ulong.MaxValue, decimal.MaxValue, decimal.MinValue, 7.9228162514264337593543950335m,
    ];

    /// <summary>All finite, since a series need not end for the others.</summary>
    private static readonly double[] ModestReals = [0, -0.0, 1, -1, 0.5, -0.5, 2, -2, 1e-9, 10, 171, 700, -30.5];

    private static readonly Int128[] ModestIntegers = [0, 1, -1, 2, 31, 32, 33, 64, 170, 171, -33];

    // string.GetHashCode differs between processes.
    private readonly Random random = new(subject.Name.Aggregate(0, (hash, c) => hash * 31 + c));
    private readonly bool modest = subject.NeedsModestInputs;
    private int row;
    private double edgeShare;

    public ulong[] Draw(int count)
    {
        var words = new ulong[count * Rows.Words];
        int[] offsets = Rows.Offsets(subject.Inputs);
        for (row = 0; row < count; row++)
        {
            // Without rows of ordinary numbers only, nearly every matrix would hold a NaN.
            edgeShare = (row % 4) switch { 0 => 1, 1 => 0.3, _ => 0 };
            Span<ulong> cells = words.AsSpan(row * Rows.Words, Rows.Words);
            foreach ((Type type, int at) in subject.Inputs.Zip(offsets))
                Fill(type, MemoryMarshal.AsBytes(cells[at..]), isFirst: at == 0);
        }
        return words;
    }

    private void Fill(Type type, Span<byte> bytes, bool isFirst)
    {
        int size = RuntimeHelpers.SizeOf(Rows.Stored(type).TypeHandle);
        if (type == typeof(double) || type == typeof(NFloat))
            MemoryMarshal.Write(bytes, Real(isFirst));
        else if (type == typeof(float))
            MemoryMarshal.Write(bytes, (float)Real(isFirst));
        else if (type == typeof(Half))
            MemoryMarshal.Write(bytes, (Half)Real(isFirst));
        else if (type == typeof(decimal))
            MemoryMarshal.Write(bytes, Decimal(isFirst));
        else if (type == typeof(bool))
            bytes[0] = (byte)random.Next(2);
        else if (type.IsEnum)
            bytes[0] = (byte)random.Next(Enum.GetValues(type).Length + 1);
        else if (type.IsPrimitive || type == typeof(Int128) || type == typeof(UInt128) || type == typeof(BigInteger))
            MemoryMarshal.AsBytes([Integer(size, isFirst, modest && type != subject.Owner)])[..size].CopyTo(bytes);
        else
            FillLanes(type.IsGenericType ? type.GenericTypeArguments[0] : FirstNumberIn(type), bytes[..size]);
    }

    /// <summary>Vectors, matrices and complex numbers consist of numbers of one type.</summary>
    private void FillLanes(Type lane, Span<byte> bytes)
    {
        for (int at = 0; at < bytes.Length; at += RuntimeHelpers.SizeOf(lane.TypeHandle))
            Fill(lane, bytes[at..], isFirst: false);
    }

    private static Type FirstNumberIn(Type type) =>
        type.IsPrimitive ? type : FirstNumberIn(Subject.FieldsOf(type)[0].FieldType);

    /// <summary>The first argument takes the edge values in turn, so that none is missed.</summary>
    private T Edge<T>(T[] edges, bool isFirst) =>
        edges[isFirst && edgeShare == 1 ? row / 4 % edges.Length : random.Next(edges.Length)];

    private double Real(bool isFirst)
    {
        if (random.NextDouble() < edgeShare)
            return Edge(modest ? ModestReals : EdgeReals, isFirst);
        double unit = 2 * random.NextDouble() - 1;
        return row % 4 == 2 ? (row % 8 == 2 ? Math.Abs(unit) : 4 * unit)
            : Math.ScaleB(unit, modest ? random.Next(-3, 7) : random.Next(-20, 70) >> random.Next(3));
    }

    private Int128 Integer(int size, bool isFirst, bool isModest)
    {
        if (random.NextDouble() < edgeShare)
            return Edge(isModest ? ModestIntegers : EdgeIntegers, isFirst);
        return isModest || row % 4 == 2
            ? random.Next(-3, 30)
            : new Int128(Word(), Word()) >> (128 - 8 * size + random.Next(8 * size) * random.Next(2));
    }

    private decimal Decimal(bool isFirst)
    {
        if (random.NextDouble() < edgeShare)
            return Edge(EdgeDecimals, isFirst);
        UInt128 digits = new UInt128(Word(), Word()) >> random.Next(32, 128);
        return new((int)digits, (int)(digits >> 32), (int)(digits >> 64), random.Next(2) == 0, (byte)random.Next(29));
    }

    private ulong Word() => (ulong)random.NextInt64(long.MinValue, long.MaxValue);
}
