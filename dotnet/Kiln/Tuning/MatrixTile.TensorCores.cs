using System.Runtime.CompilerServices;
using Kiln.Groups;
using Fragment = (uint, uint, uint, uint);

namespace Kiln;

// A fragment is an item's part of 16 by 16 elements: one pair from each quarter, with the upper left first and the
// lower left second. The pair lies along the inner index.
public partial struct MatrixTile
{
    private static bool HasTensorCores<T>() =>
        Target.IsCuda && (typeof(T) == typeof(Half) || (typeof(T) == typeof(BFloat16) && Ptx.Architecture >= 80));

    private void AddOnTensorCores<T>(
        SharedArray<T> left, int leftStart, int leftStride, SharedArray<T> right, int rightStart, int rightStride)
        where T : unmanaged
    {
        const string Load = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];";
        const string LoadTransposed = "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];";

        // Each lane names one row of a quarter.
        int row = Lane & 15, column = (Lane >> 4) * 8;
        int inLeft = leftStart + row * leftStride + column, inRight = rightStart + row * rightStride + column;
        PtxAddress.ToRead topRow = Eight(left, inLeft), bottomRow = Eight(left, inLeft + 16 * leftStride);
        PtxAddress.ToRead firstRow = Eight(right, inRight), secondRow = Eight(right, inRight + 16);
        AwaitAllLanes();
        // Tiles that have a factor in common share these loads.
        Ptx.Compute(Load, out Fragment top, topRow);
        Ptx.Compute(Load, out Fragment bottom, bottomRow);
        Ptx.Compute(LoadTransposed, out Fragment first, firstRow);
        Ptx.Compute(LoadTransposed, out Fragment second, secondRow);
        AddFragments<T>(top, bottom, first, second);
    }

    private void AddOnTensorCores<T>(Func<int, int, T> left, Func<int, int, T> right) where T : unmanaged
    {
        int outer = Lane >> 2, k = (Lane & 3) * 2;
        uint OfLeft(int row, int inner) => Pair(left(row + outer, inner + k), left(row + outer, inner + k + 1));
        uint OfRight(int inner, int column) =>
            Pair(right(inner + k, column + outer), right(inner + k + 1, column + outer));

        Fragment top = (OfLeft(0, 0), OfLeft(8, 0), OfLeft(0, 8), OfLeft(8, 8));
        Fragment bottom = (OfLeft(16, 0), OfLeft(24, 0), OfLeft(16, 8), OfLeft(24, 8));
        Fragment first = (OfRight(0, 0), OfRight(8, 0), OfRight(0, 8), OfRight(8, 8));
        Fragment second = (OfRight(0, 16), OfRight(8, 16), OfRight(0, 24), OfRight(8, 24));
        AwaitAllLanes();
        AddFragments<T>(top, bottom, first, second);
    }

    /// <summary>An unused vote costs nothing, unless a lane may have thrown. Then the others leave here.</summary>
    private static void AwaitAllLanes()
    {
        CheckGroup();
        GroupPrimitives.Ballot(true);
    }

    private static PtxAddress.ToRead Eight<T>(SharedArray<T> array, int index) where T : unmanaged
    {
        _ = ref array[index + 7];
        return Ptx.Reads(in array[index]);
    }

    internal static uint Pair<T>(T low, T high) where T : unmanaged =>
        Unsafe.BitCast<T, ushort>(low) | (uint)Unsafe.BitCast<T, ushort>(high) << 16;

    private void AddFragments<T>(Fragment top, Fragment bottom, Fragment first, Fragment second)
    {
        Add<T>(ref top0, top, first.Item1, first.Item2);
        Add<T>(ref top1, top, first.Item3, first.Item4);
        Add<T>(ref top2, top, second.Item1, second.Item2);
        Add<T>(ref top3, top, second.Item3, second.Item4);
        Add<T>(ref bottom3, bottom, second.Item3, second.Item4);
        Add<T>(ref bottom2, bottom, second.Item1, second.Item2);
        Add<T>(ref bottom1, bottom, first.Item3, first.Item4);
        Add<T>(ref bottom0, bottom, first.Item1, first.Item2);
    }

    private static void Add<T>(ref Quad quad, Fragment left, uint upper, uint lower)
    {
        const string Whole = "mma.sync.aligned.m16n8k16.row.col.f32.";
        const string Operands = ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %11, %12, %13};";
        const string HalfDepth =
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %8, %9, %10};";

        if (typeof(T) == typeof(BFloat16))
        {
            Ptx.Compute(Whole + "bf16.bf16" + Operands, out quad.Sums, (left, upper, lower, quad.Sums));
        }
        else if (Ptx.Architecture >= 80)
        {
            Ptx.Compute(Whole + "f16.f16" + Operands, out quad.Sums, (left, upper, lower, quad.Sums));
        }
        else
        {
            Ptx.Compute(HalfDepth, out quad.Sums, (left.Item1, left.Item2, upper, quad.Sums));
            Ptx.Compute(HalfDepth, out quad.Sums, (left.Item3, left.Item4, lower, quad.Sums));
        }
    }
}
