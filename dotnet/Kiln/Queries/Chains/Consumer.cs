using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>What receives a chain as one stage. Each operator wraps the stage in its own, and passes it on.</summary>
internal abstract class Consumer<T>
{
    /// <summary>The stage is valid during this call, at positions below <paramref name="length"/>.</summary>
    public abstract void Consume<TStage>(TStage stage, long length) where TStage : struct, IStage<T>;
}

/// <summary>What is known of a query's number of elements before it runs.</summary>
/// <param name="Most">There are no more than this.</param>
/// <param name="IsExact">Whether there are no fewer.</param>
/// <param name="HasGaps">Whether some positions of its stage may have no element.</param>
internal readonly record struct Count(long Most, bool IsExact = true, bool HasGaps = false)
{
    public Count Packed => this with { HasGaps = false };
}

/// <summary>Where the elements of an ordinary array or a device array are.</summary>
internal readonly record struct Place(Array? Array, nint Start, long Bytes, int ElementBytes)
{
    public static Place Of(Array array) => new(array, 0, 0, 0);

    public static Place Of<T>(DeviceMemory memory, long length) =>
        new(null, memory.Pointer, length * Unsafe.SizeOf<T>(), Unsafe.SizeOf<T>());

    /// <inheritdoc cref="Query{T}.CollidesWith"/>
    public bool CollidesWith(Place place, bool inStep) => Array is not null
        ? Array == place.Array && !inStep
        : Start < place.Start + place.Bytes && place.Start < Start + Bytes &&
          !(inStep && Start == place.Start && ElementBytes == place.ElementBytes);
}
