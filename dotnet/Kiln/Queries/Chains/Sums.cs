using System.Numerics;

namespace Kiln.Queries;

/// <summary>Chooses the type in which numbers are added: one that no total of integers can overflow.</summary>
internal static class Sums
{
    /// <summary>A long holds the total of this many 32-bit integers, signed or not.</summary>
    private const long MostForLong = 1L << 31;

    public static Reduction<T, T> Total<T>(Query<T> query)
        where T : unmanaged, IAdditionOperators<T, T, T>, IAdditiveIdentity<T, T> =>
        (Reduction<T, T>)(object)(default(T) switch
        {
            float => Widened<float>(query),
            double => Widened<double>(query),
            int => Widened<int>(query),
            long => Widened<long>(query),
            uint => Widened<uint>(query),
            ulong => Widened<ulong>(query),
            short => Widened<short>(query),
            ushort => Widened<ushort>(query),
            sbyte => Widened<sbyte>(query),
            byte => Widened<byte>(query),
            char => Widened<char>(query),
            nint => Widened<nint>(query),
            nuint => Widened<nuint>(query),
            Half => Widened<Half>(query),
            Int128 => Reduction<Int128, Carried<Int128>, Int128, CarryingSum<Int128>>.Plain,
            UInt128 => Reduction<UInt128, Carried<UInt128>, UInt128, CarryingSum<UInt128>>.Plain,
            _ => (object)Reduction<T, T, T, PlainSum<T>>.Plain,
        });

    public static Reduction<T, TResult> Mean<T, TResult>(Query<T> query)
        where T : unmanaged, INumber<T> where TResult : unmanaged, INumber<TResult> => WidthOf(query) switch
        {
            Width.Int64 => Reduction<T, Counted<long>, TResult, WideMean<T, long, TResult>>.Plain,
            Width.Int128 => Reduction<T, Counted<Int128>, TResult, WideMean<T, Int128, TResult>>.Plain,
            Width.Single => Reduction<T, Counted<float>, TResult, WideMean<T, float, TResult>>.Plain,
            Width.Double => Reduction<T, Counted<double>, TResult, WideMean<T, double, TResult>>.Plain,
            _ => Reduction<T, Counted<T>, TResult, WideMean<T, T, TResult>>.Plain,
        };

    private enum Width { Own, Int64, Int128, Single, Double }

    private static object Widened<T>(object query) where T : unmanaged, INumber<T> => WidthOf((Query<T>)query) switch
    {
        Width.Int64 => Reduction<T, long, T, WideSum<T, long>>.Plain,
        Width.Int128 => Reduction<T, Int128, T, WideSum<T, Int128>>.Plain,
        Width.Single => Reduction<T, float, T, WideSum<T, float>>.Plain,
        _ => Reduction<T, double, T, WideSum<T, double>>.Plain,
    };

    private static Width WidthOf<T>(Query<T> query) where T : unmanaged => default(T) switch
    {
        float or Half => Tiling.Of(query.Device).HasDoubles ? Width.Double : Width.Single,
        double or Int128 or UInt128 => Width.Double,
        int or uint or short or ushort or sbyte or byte or char =>
            query.Count.Most <= MostForLong ? Width.Int64 : Width.Int128,
        long or ulong or nint or nuint => Width.Int128,
        _ => Width.Own,
    };
}
