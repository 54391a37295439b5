using Kiln.Heap;

namespace Kiln.Launching;

/// <summary>Lets go of idle kernels that would keep a collectible assembly loaded.</summary>
/// <remarks>
/// Such a kernel may be the host's own and know the classes of several plug-ins, which no weak reference can express.
/// So it goes once it has not been launched from one full collection to the next. A later launch compiles it again,
/// from the cache. An instance exists to be finalised, which tells of a collection.
/// </remarks>
internal sealed class Collectibles
{
    private static bool isWatching;

    private readonly int fullCollections = GC.CollectionCount(GC.MaxGeneration);

    private Collectibles()
    {
    }

    ~Collectibles()
    {
        if (fullCollections == GC.CollectionCount(GC.MaxGeneration))
        {
            GC.ReRegisterForFinalize(this);
            return;
        }
        Interlocked.Exchange(ref isWatching, false);
        if (Variants.RetireIdleCollectibles())
            Watch();
        WorkspacePool.Sweep();
    }

    /// <summary>To be called whenever a kernel may have come to hold something collectible.</summary>
    public static void Watch()
    {
        if (!isWatching && !Interlocked.Exchange(ref isWatching, true))
            _ = new Collectibles();
    }
}
