using System.Runtime.CompilerServices;

namespace Kiln.Queries;

/// <summary>The little device memory that a running query needs. It is kept, so that a query allocates none.</summary>
internal sealed unsafe class Scratch : IDisposable
{
    private const long LeastBytes = 4096;

    private static readonly List<Scratch> Idle = [];

    [ThreadStatic]
    private static Scratch? queued;

    private readonly Device device;
    private readonly bool hostCanRead;
    private Elements<byte>? totals, result;
    private Elements<ulong>? links;
    private uint launch;

    public Scratch(Device device, DeviceStream? stream = null)
    {
        (this.device, Stream) = (device, stream);
        hostCanRead = Tiling.Of(device) is { IsGpu: false } or { LooksBack: true };
    }

    /// <summary>That of the stream on which this thread is queueing a query, if it is.</summary>
    public static ref Scratch? Queued => ref queued;

    public DeviceStream? Stream { get; }

    public static Scratch Rent(Device device)
    {
        if (Queued is { } ofStream)
            return ofStream;
        lock (Idle)
        {
            for (int i = Idle.Count - 1; i >= 0; i--)
            {
                if (Idle[i] is var scratch && scratch.device.SharesMemoryWith(device))
                {
                    Idle.RemoveAt(i);
                    return scratch;
                }
            }
        }
        return new(device);
    }

    public Elements<T> Totals<T>(long count)
    {
        long bytes = count * Unsafe.SizeOf<T>();
        if (!(totals?.Length >= bytes))
            Replace(ref totals, new(device, Math.Max(2 * bytes, LeastBytes)));
        return new(totals!, count);
    }

    /// <summary>One value for the host. On CUDA it lies in the host's memory, which saves a copy and a wait.</summary>
    public Elements<T> Result<T>()
    {
        if (!(result?.Length >= Unsafe.SizeOf<T>()))
        {
            long bytes = Math.Max(Unsafe.SizeOf<T>(), LeastBytes);
            Replace(
                ref result, hostCanRead ? new(device, Allocation.Mapped(device, bytes), bytes) : new(device, bytes));
        }
        return new(result!, 1);
    }

    public T ReadResult<T>() where T : unmanaged => hostCanRead ? *(T*)result!.Pointer : Read(Result<T>(), 0);

    public T Read<T>(Elements<T> elements, long index) where T : unmanaged
    {
        if (!Tiling.Of(device).IsGpu)
            return ((T*)elements.Pointer)[index];
        T value = default;
        new Elements<T>(elements, 1, index).CopyTo(new Span<T>(ref value), 1);
        return value;
    }

    /// <summary>For one launch. Earlier launches' words have other numbers, so nothing is cleared.</summary>
    public LookBack<T> LookBack<T>(long tiles) where T : unmanaged
    {
        long words = Queries.LookBack<T>.WordsFor(tiles);
        if (!(links?.Length >= words) || launch == uint.MaxValue)
        {
            Replace(ref links, new(device, Math.Max(2 * words, LeastBytes)));
            launch = 0;
        }
        return new(links!, checked((int)tiles), ++launch);
    }

    /// <summary>Frees a stream's memory, once its queued work is done.</summary>
    public void Free()
    {
        totals?.Dispose();
        result?.Dispose();
        links?.Dispose();
    }

    /// <summary>Gives back what was rented.</summary>
    public void Dispose()
    {
        if (Stream != null)
            return;
        lock (Idle)
            Idle.Add(this);
    }

    private static void Replace<T>(ref Elements<T>? memory, Elements<T> larger)
    {
        memory?.Dispose();
        memory = larger;
    }
}
