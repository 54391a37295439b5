using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>Where a query's elements go: an array that exists, or one that is made once they are counted.</summary>
internal sealed class Destination<T> : IDisposable
{
    private readonly Func<long, object>? allocate;

    public Destination(object storage, long room) => (Storage, Room) = (storage, room);

    public Destination(Func<long, object> allocate, long room = long.MaxValue) =>
        (this.allocate, Room) = (allocate, room);

    /// <summary>A <c>T[]</c> or an <see cref="Elements{T}"/>; null until it is made.</summary>
    public object? Storage { get; private set; }

    /// <summary>Elements beyond this many are dropped.</summary>
    public long Room { get; }

    public static Destination<T> Temporary(Device device, long room) => new(
        count => RuntimeHelpers.IsReferenceOrContainsReferences<T>() ? NewArray(count) : new Elements<T>(device, count),
        room);

    public static T[] NewArray(long count) => count <= Array.MaxLength
        ? GC.AllocateUninitializedArray<T>((int)count)
        : throw new InvalidOperationException($"A .NET array cannot hold {count:N0} elements. Use ToDeviceArray.");

    /// <summary>The storage for a query of <paramref name="count"/> elements.</summary>
    public object Open(long count) => Storage ??= allocate!(Math.Min(count, Room));

    public void CopyTo(object other, long count)
    {
        if (Storage is T[] array)
            Array.Copy(array, (T[])other, count);
        else if (other is T[] ordinary)
            ((Elements<T>)Storage!).CopyTo(ordinary, (int)count);
        else if (Scratch.Queued?.Stream is { } stream)
            stream.Copy((Elements<T>)Storage!, (Elements<T>)other, count);
        else
            ((Elements<T>)Storage!).CopyTo((Elements<T>)other, count);
    }

    public void Dispose()
    {
        if (allocate is not null)
            (Storage as IDisposable)?.Dispose();
    }
}
