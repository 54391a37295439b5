using System.Numerics;
using System.Runtime.CompilerServices;

namespace Kiln.Sweep.Library;

/// <summary>
/// How values lie in the two arrays of words that a kernel gets: a row for each call, and in it a cell for each value.
/// The public methods are kernel code.
/// </summary>
public static class Rows
{
    /// <summary>The words of a row. Its last tells which exception the kernel caught.</summary>
    internal const int Words = 36;

    public static T Read<T>(ulong[] row, int at) => Unsafe.As<ulong, T>(ref row[at]);

    public static void Write<T>(ulong[] row, int at, T value) => Unsafe.As<ulong, T>(ref row[at]) = value;

    /// <summary>A big integer is given as an Int128, since it is no plain value itself.</summary>
    public static BigInteger ReadBig(ulong[] row, int at) => Read<Int128>(row, at);

    /// <summary>Writes a hash of all its bytes.</summary>
    public static void WriteBig(ulong[] row, int at, BigInteger value) => WriteArray(row, at, value.ToByteArray());

    public static void WriteBigPair(ulong[] row, int at, (BigInteger, BigInteger) pair) =>
        WriteArray<byte>(row, at, [.. pair.Item1.ToByteArray(), .. pair.Item2.ToByteArray()]);

    public static void WriteText(ulong[] row, int at, string text) => WriteArray(row, at, text.ToCharArray());

    /// <summary>Writes the length and a hash of the elements.</summary>
    public static void WriteArray<T>(ulong[] row, int at, T[] elements) where T : IBinaryInteger<T>
    {
        ulong hash = 0;
        foreach (T element in elements)
            hash = BitOperations.RotateLeft(hash * 0x9E3779B97F4A7C15, 29) + ulong.CreateTruncating(element);
        Write(row, at, ((ulong)elements.Length, hash));
    }

    /// <summary>The plain type that stands for a value in its cell.</summary>
    internal static Type Stored(Type type) =>
        type.IsValueType && type != typeof(BigInteger) && type != typeof((BigInteger, BigInteger))
            ? type
            : typeof(Int128);

    /// <summary>The word at which each of the values starts.</summary>
    internal static int[] Offsets(Type[] types)
    {
        int next = 0;
        int[] offsets = Array.ConvertAll(types, type =>
        {
            int start = next;
            next += (RuntimeHelpers.SizeOf(Stored(type).TypeHandle) + 7) / 8;
            return start;
        });
        return next < Words ? offsets : throw new InvalidOperationException("The values do not fit a row.");
    }

    /// <summary>The numbers that the values in a row consist of.</summary>
    internal static object[] Parts(ReadOnlySpan<ulong> row, Type[] types)
    {
        ulong[] words = row.ToArray();
        return [.. types.Zip(Offsets(types), (type, at) =>
            RuntimeHelpers.Box(ref Unsafe.As<ulong, byte>(ref words[at]), Stored(type).TypeHandle)!)
            .SelectMany(PartsOf)];
    }

    private static IEnumerable<object> PartsOf(object value) => value switch
    {
        _ when value.GetType() is { Name: "Vector64`1" } type => LanesOf(value, type.GenericTypeArguments[0]),
        decimal number => [number, number.Scale, decimal.IsNegative(number)],
        Half or Int128 or UInt128 or Enum => [value],
        _ when value.GetType().IsPrimitive => [value],
        _ => Subject.FieldsOf(value.GetType()).SelectMany(field => PartsOf(field.GetValue(value)!)),
    };

    /// <summary>A vector declares one word, whatever its lanes are.</summary>
    private static IEnumerable<object> LanesOf(object vector, Type lane)
    {
        byte[] bytes = BitConverter.GetBytes((ulong)Subject.FieldsOf(vector.GetType())[0].GetValue(vector)!);
        return bytes.Chunk(RuntimeHelpers.SizeOf(lane.TypeHandle))
            .Select(one => RuntimeHelpers.Box(ref one[0], lane.TypeHandle)!);
    }
}
