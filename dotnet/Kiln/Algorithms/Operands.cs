using System.Runtime.CompilerServices;

namespace Kiln.Algorithms;

/// <summary>Checks the arrays that an algorithm is given, before it changes any of them.</summary>
internal static class Operands
{
    /// <summary>The device of an array that is neither null nor disposed.</summary>
    public static Device DeviceOf(DeviceMemory array, [CallerArgumentExpression(nameof(array))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(array, name);
        array.Hold(array.Device).Dispose();
        return array.Device;
    }

    public static void CheckOn(
        Device device, DeviceMemory array, [CallerArgumentExpression(nameof(array))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(array, name);
        array.Hold(device).Dispose();
    }

    public static void CheckApart(
        DeviceMemory input, DeviceMemory output,
        [CallerArgumentExpression(nameof(input))] string? inputName = null,
        [CallerArgumentExpression(nameof(output))] string? outputName = null)
    {
        using DeviceMemory.Lease first = input.Hold(input.Device), second = output.Hold(input.Device);
        ulong a = (ulong)first.Region.Address, b = (ulong)second.Region.Address;
        if (Math.Max(a, b) < Math.Min(a + first.Region.Bytes, b + second.Region.Bytes))
            throw Overlap(inputName, outputName);
    }

    public static ArgumentException Overlap(string? input, string? output) =>
        new($"'{output}' overlaps '{input}'. Give each an array of its own.", output);

    /// <summary>The length of an array for an algorithm that counts in 32 bits.</summary>
    public static int LengthOf<T>(DeviceMemory<T> array, [CallerArgumentExpression(nameof(array))] string? name = null)
        where T : unmanaged => array.LongLength <= Array.MaxLength ? array.Length : throw new ArgumentException(
            $"The array has {array.LongLength:N0} elements, and the limit is {Array.MaxLength:N0}.", name);

    /// <summary>Gives a new array once it is filled, and frees it if that fails.</summary>
    public static TArray Fill<TArray>(TArray array, Action<TArray> fill) where TArray : IDisposable
    {
        try
        {
            fill(array);
            return array;
        }
        catch
        {
            array.Dispose();
            throw;
        }
    }
}
