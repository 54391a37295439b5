using System.Runtime.CompilerServices;
using Kiln.Queries;

namespace Kiln;

public static partial class QueryOperators
{
    /// <summary>The elements in a new array.</summary>
    /// <exception cref="InvalidOperationException">There are more than a .NET array can hold.</exception>
    public static T[] ToArray<T>(this IQuery<T> source)
    {
        Query<T> query = Checked(source);
        T[] result = [];
        bool isStaged = IsStaged(query);
        using var destination = new Destination<T>(count =>
        {
            result = Destination<T>.NewArray(count);
            return isStaged ? new Elements<T>(query.Device, count) : result;
        });
        query.WriteTo(destination);
        (destination.Storage as Elements<T>)?.CopyTo(result, result.Length);
        return result;
    }

    /// <summary>The elements in a new array on the query's device.</summary>
    public static DeviceArray<T> ToDeviceArray<T>(this IQuery<T> source) where T : unmanaged
    {
        Query<T> query = Checked(source);
        DeviceArray<T>? result = null;
        using var destination = new Destination<T>(
            count => new Elements<T>(result = query.Device.Allocate<T>(count), count));
        try
        {
            query.WriteTo(destination);
            return result!;
        }
        catch
        {
            result?.Dispose();
            throw;
        }
    }

    /// <summary>
    /// Writes the elements to the start of <paramref name="destination"/>, which may be their source.
    /// </summary>
    /// <returns>The number of elements.</returns>
    /// <exception cref="ArgumentException">
    /// The destination belongs to other hardware, or is too short. In that case it may have been written.
    /// </exception>
    public static long CopyTo<T>(this Query<T> source, DeviceMemory<T> destination) where T : unmanaged
    {
        using DeviceMemory.Lease lease = NotNull(destination).Hold(NotNull(source).Device);
        var elements = new Elements<T>(destination, destination.LongLength);
        return CopyTo(source, elements, elements.Length, Place.Of<T>(destination, elements.Length), isStaged: false);
    }

    /// <summary>
    /// Writes the elements to the start of <paramref name="destination"/>, which may be their source.
    /// </summary>
    /// <returns>The number of elements.</returns>
    /// <exception cref="ArgumentException">The destination is too short. It may have been written.</exception>
    public static int CopyTo<T>(this Query<T> source, T[] destination) =>
        (int)CopyTo(NotNull(source), NotNull(destination), destination.Length, Place.Of(destination), IsStaged(source));

    /// <summary>Runs <paramref name="action"/> once for each element, as a loop's body, and waits.</summary>
    public static void ForEach<T>(this IQuery<T> source, Action<T> action)
    {
        Query<T> query = Checked(source);
        query.Feed(new Visiting<T>(query.Device, NotNull(action)));
    }

    /// <summary>
    /// A GPU writes its own memory, as an ordinary array would travel to it and back with a snapshot.
    /// </summary>
    private static bool IsStaged<T>(Query<T> query) =>
        Tiling.Of(query.Device).IsGpu && !RuntimeHelpers.IsReferenceOrContainsReferences<T>();

    private static long CopyTo<T>(Query<T> query, object destination, long room, Place place, bool isStaged)
    {
        if (query.Count.IsExact)
            CheckRoom(query.Count.Most);
        isStaged |= query.CollidesWith(place, inStep: true);
        using Destination<T> first = isStaged ? Destination<T>.Temporary(query.Device, room) : new(destination, room);
        long count = query.WriteTo(first);
        CheckRoom(count);
        if (isStaged)
            first.CopyTo(destination, count);
        return count;

        void CheckRoom(long needed)
        {
            if (needed > room)
                throw new ArgumentException(
                    $"The query has {needed} elements, and the destination has room for {room}.", nameof(destination));
        }
    }
}
