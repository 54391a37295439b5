using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Groups;
using Kiln.Heap;
using Kiln.Interop;
using Kiln.Queries;

namespace Kiln.Launching;

/// <summary>Turns a failed item into its exception.</summary>
internal static unsafe class Faults
{
    /// <summary>The exception of a fault in a launch whose plan found <paramref name="objects"/>.</summary>
    public static Exception ToException(
        Kernel kernel, in Extent extent, NativeFault* fault, ReadOnlySpan<object?> objects, Workspace? workspace = null)
    {
        object?[] byToken = [null, .. objects];
        Func<int, object?> resolve = workspace != null ? workspace.Referents.Resolve : token => byToken[token];
        using FailedItem? item =
            extent.HasGroups ? new FailedItem(extent, kernel.SubgroupSize, fault->X, fault->Y, fault->Z) : null;
        ulong site = fault->Site & ~ElementIndex.SiteFlag;
        ulong* words = fault->Words;
        long element = site != fault->Site ? (long)*words++ : -1;
        Exception exception = Build(kernel, site, words, resolve, workspace);
        RemoteStackTrace(exception) = FaultSite.Of(kernel, site).Trace;
        exception.Data[Extent.IndexKey] =
            element >= 0 ? ElementIndex.Box(element) : extent.Index(fault->X, fault->Y, fault->Z);
        return exception;
    }

    /// <summary>The exception that a site raises with these words.</summary>
    public static Exception Build(
        Kernel kernel, ulong number, ulong* words, Func<int, object?> resolve, Workspace? workspace)
    {
        FaultSite site = FaultSite.Of(kernel, number);
        return site.Kind switch
        {
            SiteKind.Null => new NullReferenceException(),
            SiteKind.ArrayIndex when words[0] == 0 => new NullReferenceException(),
            SiteKind.Index or SiteKind.ArrayIndex => new IndexOutOfRangeException(),
            SiteKind.DivideByZero => new DivideByZeroException(),
            SiteKind.Overflow => new OverflowException(),
            SiteKind.StackLimit => new InsufficientExecutionStackException(
                $"A stackalloc needs {words[0]} bytes, which is more than KernelOptions.StackLimit."),
            SiteKind.InvalidCast => BadCast(kernel.Handles.Find((int)words[0]), kernel.Handles.Type((int)words[1])),
            SiteKind.ArrayTypeMismatch => new ArrayTypeMismatchException(),
            SiteKind.HeapLimit => HeapIsFull(words[0], workspace!.Limits),
            SiteKind.CallDepth => new InsufficientExecutionStackException(
                "The kernel's calls nest too deeply for KernelOptions.StackLimit, " +
                $"which is {kernel.Options.StackLimit} bytes. Raise it, unless the recursion has no end."),
            SiteKind.DivergentBarrier => new InvalidOperationException(
                "Only some items of a group reached a barrier; the others returned or reached another one. " +
                "Run the body on Device.Debug to see where."),
            SiteKind.ThrowObject => resolve((int)words[0]) is { } thrown
                ? thrown as Exception ?? new RuntimeWrappedException(thrown)
                : new NullReferenceException(),
            _ => FinishThrow(site.Rest!, words, resolve),
        };
    }

    private static InvalidCastException BadCast(object? objectClass, Type target)
    {
        // As the CLR does, leave out the types that a nested one is declared in.
        static string NameOf(Type type) => type is { IsNested: true, IsGenericType: false } ? type.Name : $"{type}";

        return ((objectClass as DelegateClass)?.Type ?? objectClass) is Type source
            ? new($"Unable to cast object of type '{NameOf(source)}' to type '{NameOf(target)}'.")
            : new();
    }

    private static InsufficientMemoryException HeapIsFull(ulong bytes, (long Asked, long Granted) limits) => new(
        $"The kernel's heap has no room for {bytes} more bytes. KernelOptions.HeapLimit is {limits.Asked} bytes" +
        (limits.Granted < limits.Asked
            ? $", of which this launch could have {limits.Granted}. Make"
            : ". Raise it, or make") +
        " fewer or smaller objects.");

    private static Exception FinishThrow(HostThrow.Rest rest, ulong* words, Func<int, object?> resolve)
    {
        try
        {
            rest((nint)words, resolve);
        }
        catch (Exception thrown)
        {
            return thrown;
        }
        return new DeviceException("Kiln took code for a throw that did not throw. This is a fault in Kiln.");
    }

    // ExceptionDispatchInfo.SetRemoteStackTrace refuses an exception that has been thrown. Serialisation fixes the
    // name.
    [UnsafeAccessor(UnsafeAccessorKind.Field, Name = "_remoteStackTraceString")]
    private static extern ref string? RemoteStackTrace(Exception exception);
}
