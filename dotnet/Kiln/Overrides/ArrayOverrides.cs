using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Kiln.Overrides;

/// <summary>
/// The methods of <see cref="Array"/> that work on any element type, for an array whose own is known.
/// </summary>
internal static class ArrayOverrides
{
    public static void Copy<T>(T[] sourceArray, T[] destinationArray, int length) =>
        Copy(sourceArray, 0, destinationArray, 0, length);

    public static void CopyTo<T>(T[] sourceArray, T[] destinationArray, int index) =>
        Copy(sourceArray, 0, destinationArray, index, sourceArray.Length);

    public static void Copy<T>(T[] sourceArray, int sourceIndex, T[] destinationArray, int destinationIndex, int length)
    {
        ArgumentNullException.ThrowIfNull(sourceArray);
        ArgumentNullException.ThrowIfNull(destinationArray);
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        ArgumentOutOfRangeException.ThrowIfNegative(sourceIndex);
        ArgumentOutOfRangeException.ThrowIfNegative(destinationIndex);
        if ((uint)(sourceIndex + length) > (uint)sourceArray.Length)
            throw new ArgumentException(
                "Source array was not long enough. Check the source index, length, and the array's lower bounds.",
                nameof(sourceArray));
        if ((uint)(destinationIndex + length) > (uint)destinationArray.Length)
            throw new ArgumentException(
                "Destination array was not long enough. Check the destination index, length, and the array's lower " +
                "bounds.", nameof(destinationArray));

        bool backwards = destinationArray == sourceArray && destinationIndex > sourceIndex;
        for (int k = 0; k < length; k++)
        {
            int i = backwards ? length - 1 - k : k;
            destinationArray[destinationIndex + i] = sourceArray[sourceIndex + i];
        }
    }

    /// <summary>Buffer.</summary>
    public static void BlockCopy<T>(T[] src, int srcOffset, T[] dst, int dstOffset, int count)
    {
        ArgumentNullException.ThrowIfNull(src);
        ArgumentNullException.ThrowIfNull(dst);
        if (!typeof(T).IsPrimitive && !typeof(T).IsEnum)
            throw new ArgumentException("Object must be an array of primitives.", nameof(src));
        ArgumentOutOfRangeException.ThrowIfNegative(srcOffset);
        ArgumentOutOfRangeException.ThrowIfNegative(dstOffset);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        long size = Unsafe.SizeOf<T>();
        if ((long)srcOffset + count > src.Length * size || (long)dstOffset + count > dst.Length * size)
            throw new ArgumentException(
                "Offset and length were out of bounds for the array or count is greater than the number of elements " +
                "from index to the end of the source collection.");
        BytesOf(src, srcOffset, count).CopyTo(BytesOf(dst, dstOffset, count));
    }

    public static void Clear<T>(T[] array)
    {
        ArgumentNullException.ThrowIfNull(array);
        Clear(array, 0, array.Length);
    }

    public static void Clear<T>(T[] array, int index, int length)
    {
        ArgumentNullException.ThrowIfNull(array);
        if (index < 0 || length < 0 || (uint)(index + length) > (uint)array.Length)
            throw new IndexOutOfRangeException();
        for (int i = 0; i < length; i++)
            array[index + i] = default!;
    }

    public static object Clone<T>(T[] array) => RuntimeOverrides.GetSubArray(array, ..);

    /// <summary>The importer replaces this by an allocation of exactly the model's class.</summary>
    internal static T[] NewLike<T>(T[] model, int length) =>
        (T[])Array.CreateInstanceFromArrayType(model.GetType(), length);

    private static Span<byte> BytesOf<T>(T[] array, int offset, int count) =>
        MemoryMarshal.CreateSpan(
            ref Unsafe.Add(ref Unsafe.As<T, byte>(ref MemoryMarshal.GetArrayDataReference(array)), offset), count);
}
