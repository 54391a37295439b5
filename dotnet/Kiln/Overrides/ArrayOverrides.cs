namespace Kiln.Overrides;

/// <summary>The methods of <see cref="Array"/> that work on any element type, for an array whose own is known.</summary>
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
            throw new ArgumentException("Source array was not long enough. Check the source index, length, and the array's lower bounds.", nameof(sourceArray));
        if ((uint)(destinationIndex + length) > (uint)destinationArray.Length)
            throw new ArgumentException("Destination array was not long enough. Check the destination index, length, and the array's lower bounds.", nameof(destinationArray));

        bool backwards = destinationArray == sourceArray && destinationIndex > sourceIndex;
        for (int k = 0; k < length; k++)
        {
            int i = backwards ? length - 1 - k : k;
            destinationArray[destinationIndex + i] = sourceArray[sourceIndex + i];
        }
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
    internal static T[] NewLike<T>(T[] model, int length) => (T[])Array.CreateInstanceFromArrayType(model.GetType(), length);
}
