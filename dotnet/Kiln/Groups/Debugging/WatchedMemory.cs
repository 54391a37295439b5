using Kiln.Clr;
using static Kiln.Groups.WatchedArray;

namespace Kiln.Groups;

/// <summary>The shared memory of one group on the Debug device, which finds races.</summary>
/// <remarks>
/// Two uses of an element race if no barrier lies between them, one changes it, and one is plain: its statement
/// evidently reads or writes the whole element, and not atomically.
/// </remarks>
internal sealed class WatchedMemory(Turns turns)
{
    private readonly List<WatchedArray> arrays = [];
    private readonly HashSet<(int Offset, Type Element, int Length)> declarations = [];
    private readonly List<(WatchedArray Array, int Index)> open = [];
    private long bytesInUse;

    /// <summary>All items make the same calls, so the nth call of each gives the same array.</summary>
    public int Allocate(DebugItem item, Type element, int elementBytes, int length)
    {
        int number = ++item.ArraysMade;
        if (number > arrays.Count)
        {
            // Other devices give a call in a loop the same memory each time.
            if (turns.IsWatched && declarations.Add((Trace.Capture().OffsetInBody, element, length)))
                bytesInUse += (long)elementBytes * length;
            if (bytesInUse > DebugGroup.MaxSharedBytes)
            {
                turns.Fail(item, new KernelCompileException(
                    $"This kernel cannot run on debug.\n\n{Trace.Capture()}: a group needs {bytesInUse} bytes of " +
                    $"shared memory, and the limit is {DebugGroup.MaxSharedBytes}."));
                turns.LeaveIfFailed();
            }
            arrays.Add(new WatchedArray(element, elementBytes, length));
        }
        if (Find(number, element)?.Length != length)
        {
            WatchedArray other = arrays[number - 1];
            turns.Report(item,
                $"items diverge: {item} asks for a shared array of {length} {DisplayNames.Of(element)} at " +
                $"{Trace.Capture()}, where another got {other.Length} {DisplayNames.Of(other.Element)}.");
            turns.LeaveIfFailed();
        }
        return number;
    }

    public WatchedArray? Find(int number, Type element) =>
        number > 0 && number <= arrays.Count && arrays[number - 1].Element == element ? arrays[number - 1] : null;

    public ref byte Touch(DebugItem item, WatchedArray array, int index)
    {
        ref History history = ref array.Histories[index];
        if (history.Open.Item == null)
            open.Add((array, index));
        NoteChange(item, array, index);

        // A trace is slow to take, and most uses are the many reads of a value from before the last barrier.
        bool wasWritten = history.Write.IsConcurrentWith(item);
        ref Use spare = ref history.First.IsConcurrentWith(item) ? ref history.Second : ref history.First;
        bool hasRoom = !spare.IsConcurrentWith(item);
        Trace? trace = wasWritten || hasRoom ? Trace.Capture() : null;
        history.Open = new Use(item, item.Passed, trace, trace?.IsPlainUse(array.Element, turns.Statements) == true);

        if (hasRoom && history.Open.IsPlain)
            spare = history.Open;
        if (wasWritten)
            Judge(item, array, index, history.Write, history.Open);
        item.MayHaveSynchronised |= wasWritten && !history.Open.IsPlain;
        return ref array[index];
    }

    /// <summary>Finds what the item has written, before another runs.</summary>
    public void EndTurn(DebugItem item)
    {
        if (!turns.IsWatched)
            return;
        foreach ((WatchedArray array, int index) in open)
        {
            NoteChange(item, array, index);
            array.Histories[index].Open = default;
        }
        open.Clear();
        foreach (WatchedArray array in arrays.Where(array => array.IsExposed))
        {
            for (int index = array.FindChange(0); index < array.Length; index = array.FindChange(index + 1))
                NoteChange(item, array, index);
        }
    }

    private void NoteChange(DebugItem item, WatchedArray array, int index)
    {
        ref History history = ref array.Histories[index];
        bool isOpen = history.Open.Item != null;
        // Any other change came through a reference that some item has kept.
        if (!array.TakeChange(index) || !(isOpen || array.IsExposed))
            return;
        history.Write = isOpen ? history.Open : new Use(item, item.Passed, null, false);
        foreach (Use earlier in (ReadOnlySpan<Use>)[history.First, history.Second])
        {
            if (earlier.IsConcurrentWith(item))
                Judge(item, array, index, history.Write, earlier);
        }
    }

    private void Judge(DebugItem item, WatchedArray array, int index, Use write, Use other)
    {
        static bool MayBeAtomic(Use use) => use is { IsPlain: false, Trace: not null };
        static string At(Use use) => use.Trace == null ? "" : $" at {use.Trace}";

        bool mayHoldALock = item.MayHaveSynchronised && !MayBeAtomic(write) && !MayBeAtomic(other);
        if ((write.IsPlain || other.IsPlain) && !mayHoldALock)
        {
            turns.Report(item,
                $"items race on element {index} of a shared array of {DisplayNames.Of(array.Element)}: " +
                $"{write.Item} writes it{At(write)}, and {other.Item} uses it{At(other)}, with no barrier in between.");
        }
    }
}
