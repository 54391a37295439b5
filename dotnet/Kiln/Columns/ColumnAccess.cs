using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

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
            Cell(ref storage, capacity, index, column).CopyTo(Member(ref value, column));
        return value;
    }

    public static void Write(ref byte storage, long capacity, long index, T value)
    {
        foreach (Column column in All)
            Member(ref value, column).CopyTo(Cell(ref storage, capacity, index, column));
    }

    private static Span<byte> Member(ref T value, Column column) =>
        MemoryMarshal.AsBytes(new Span<T>(ref value)).Slice(column.Offset, column.Bytes);

    private static Span<byte> Cell(ref byte storage, long capacity, long index, Column column) =>
        MemoryMarshal.CreateSpan(
            ref Unsafe.Add(ref storage, (nint)(column.Offset * capacity + index * column.Bytes)), column.Bytes);
}
