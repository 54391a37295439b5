using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics.X86;

namespace Kiln.Heap;

/// <summary>A number for each object, found by its address, and so right only until the next collection.</summary>
/// <remarks>
/// A hash table finds a page's slots, and the rest of the address picks one. Objects that were allocated together thus
/// share cache lines here too. The memory is native, so that growing starts no collection.
/// </remarks>
internal sealed unsafe class AddressIndex : IDisposable
{
    public const ulong Scatter = 0x9E3779B97F4A7C15;

    // No object is smaller than 2^GrainBits bytes.
    private const int GrainBits = 4, PageBits = 10, SlotsPerPage = 1 << (PageBits - GrainBits);

    // This many adjacent pages share a cache line of the table.
    private const int Neighbours = 4;

    private const int SmallestTable = 64;

    private Page* table;
    private int tableSize;
    private int* slots;
    private int pageCount, pageCapacity;
    private ulong lastPage;
    private int* lastSlots;

    /// <summary>Where the object's number is, which starts as zero. The address lasts until the next call.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int* SlotOf(object instance)
    {
        ulong address = AddressOf(instance);
        if (address >> PageBits != lastPage)
        {
            lastSlots = SlotsOf(address >> PageBits);
            lastPage = address >> PageBits;
        }
        return lastSlots + (address >> GrainBits) % SlotsPerPage;
    }

    /// <summary>The same, or null if the object is not in the page of the last one.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public int* NearSlotOf(object instance)
    {
        ulong address = AddressOf(instance);
        return address >> PageBits != lastPage ? null : lastSlots + (address >> GrainBits) % SlotsPerPage;
    }

    /// <summary>
    /// If the objects that a column of references leads to are scattered, starts to load them and their slots.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void Prefetch(ref byte first, int stride, int count)
    {
        const int Samples = 4;
        if (!Sse.IsSupported || count < 4 * Samples || tableSize == 0)
            return;
        int near = 0;
        for (int i = 0; i < Samples; i++)
            near += AddressAt(ref first, (i + 1) * stride) - AddressAt(ref first, i * stride) < 1 << PageBits ? 1 : 0;
        if (near > Samples / 2)
            return;

        for (int i = 0; i < count; i++)
        {
            ulong address = AddressAt(ref first, i * stride);
            Sse.Prefetch0(table + (HashOf(address >> PageBits) & (tableSize - 1)));
            Sse.Prefetch0((void*)address);
            Sse.Prefetch0((void*)(address + 3 * sizeof(long)));
        }
        for (int i = 0; i < count; i++)
        {
            ulong address = AddressAt(ref first, i * stride);
            Sse.Prefetch0(slots + PlaceOf(address >> PageBits)->FirstSlot + (address >> GrainBits) % SlotsPerPage);
        }
    }

    /// <summary>Forgets all objects, and expects about as many again.</summary>
    public void Clear()
    {
        if (pageCount == 0)
            return;
        int size = Math.Max(SmallestTable, 4 << int.Log2(pageCount));
        (pageCount, lastPage) = (0, 0);
        if (size < tableSize / 4)
            Rehash(size, 0);
        else
            NativeMemory.Clear(table, (nuint)tableSize * (nuint)sizeof(Page));
    }

    public void Dispose()
    {
        NativeMemory.Free(table);
        NativeMemory.Free(slots);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong AddressOf(object instance) =>
        (ulong)Unsafe.AsPointer(ref Clr.Fields.DataOf(instance)) - (ulong)sizeof(nint);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong AddressAt(ref byte references, int offset) =>
        Unsafe.As<byte, ulong>(ref Unsafe.Add(ref references, offset));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int HashOf(ulong page) =>
        (int)((page / Neighbours * Scatter) >> 32) * Neighbours + (int)(page % Neighbours);

    /// <summary>The entry that has the page, or else the empty one that is to have it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private Page* PlaceOf(ulong number)
    {
        int place = HashOf(number);
        while (table[place &= tableSize - 1].Number is var found && found != number && found != 0)
            place += Neighbours + 1;
        return table + place;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private int* SlotsOf(ulong number)
    {
        if (2 * pageCount >= tableSize)
            Rehash(Math.Max(SmallestTable, 2 * tableSize), tableSize);
        Page* page = PlaceOf(number);
        if (page->Number == 0)
            *page = new Page(number, AddSlots());
        return slots + page->FirstSlot;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private long AddSlots()
    {
        if (pageCount == pageCapacity)
        {
            slots = (int*)NativeMemory.Realloc(slots, (nuint)(2 * pageCount + 16) * SlotsPerPage * sizeof(int));
            pageCapacity = 2 * pageCount + 16;
        }
        long first = (long)pageCount++ * SlotsPerPage;
        new Span<int>(slots + first, SlotsPerPage).Clear();
        return first;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private void Rehash(int size, int entriesKept)
    {
        Page* old = table;
        table = (Page*)NativeMemory.AllocZeroed((nuint)size, (nuint)sizeof(Page));
        tableSize = size;
        foreach (Page page in new ReadOnlySpan<Page>(old, entriesKept))
        {
            if (page.Number != 0)
                *PlaceOf(page.Number) = page;
        }
        NativeMemory.Free(old);
    }

    private readonly record struct Page(ulong Number, long FirstSlot);
}
