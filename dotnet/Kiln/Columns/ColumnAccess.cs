using System.Runtime.CompilerServices;

namespace Kiln.Columns;

/// <summary>
/// Moves one struct out of and into its columns. The importer replaces <see cref="Read"/> and <see cref="Write"/> by
/// an access for each column, so these bodies run only on the CLR.
/// </summary>
internal static class ColumnAccess<T> where T : unmanaged
{
    public static Column[] All => field ??= ColumnLayout.Of(typeof(T));

    public static T Read(ref byte storage, long capacity, long index)
    {
        T value = default;
        foreach (Column column in All)
            Unsafe.CopyBlockUnaligned(ref Member(ref value, column), ref Cell(ref storage, capacity, index, column), (uint)column.Bytes);
        return value;
    }

    public static void Write(ref byte storage, long capacity, long index, T value)
    {
        foreach (Column column in All)
            Unsafe.CopyBlockUnaligned(ref Cell(ref storage, capacity, index, column), ref Member(ref value, column), (uint)column.Bytes);
    }

    private static ref byte Member(ref T value, Column column) =>
        ref Unsafe.Add(ref Unsafe.As<T, byte>(ref value), column.Offset);

    private static ref byte Cell(ref byte storage, long capacity, long index, Column column) =>
        ref Unsafe.Add(ref storage, (nint)(column.Offset * capacity + index * column.Bytes));
}
