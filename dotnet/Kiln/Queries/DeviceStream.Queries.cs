using Kiln.Queries;

namespace Kiln;

public sealed partial class DeviceStream
{
    /// <summary>
    /// The stream's own, since its queries use it in the stream's order and long after they were queued.
    /// </summary>
    private Scratch? scratch;

    /// <summary>Queues a query, which writes its elements to the start of <paramref name="destination"/>.</summary>
    /// <remarks>
    /// Its lambdas capture as a queued loop's body does, and are compiled with this stream's options. For one total,
    /// reduce one row: <c>stream.Copy(x.Rows(x.Length).Sum(), total)</c>.
    /// </remarks>
    /// <exception cref="ArgumentException">
    /// The query or the destination is of another device, or the destination is too short. Or the host would have to
    /// wait for the number of elements that a <c>Where</c> keeps.
    /// </exception>
    /// <exception cref="KernelCompileException">A lambda cannot run here, or writes managed memory.</exception>
    public void Copy<T>(Query<T> source, DeviceMemory<T> destination) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(source);
        ArgumentNullException.ThrowIfNull(destination);
        ObjectDisposedException.ThrowIf(disposed, this);
        if (source.Device.Handle != Device.Handle)
        {
            throw new ArgumentException(
                $"A query of {source.Device.Id} cannot be queued on {Device.Id}.", nameof(source));
        }
        // Queries share the scratch memory, so no other's launches may come between those of one.
        lock (handle)
        {
            Scratch.Queued = scratch ??= new Scratch(Device, this);
            try
            {
                source.CopyTo(destination);
            }
            finally
            {
                Scratch.Queued = null;
            }
        }
    }

    internal void Copy<T>(Elements<T> source, Elements<T> destination, long count)
    {
        using DeviceMemory.Lease from = source.Hold(Device), to = destination.Hold(Device);
        Copy(Elements<T>.First(from.Region, count), Elements<T>.First(to.Region, count));
    }
}
