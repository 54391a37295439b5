using System.Globalization;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Launching;

namespace Kiln.Diagnostics;

internal sealed partial class Verifier
{
    private const string Rising = "from first to last", Falling = "from last to first";

    private const string RaceAdvice =
        "No item may write what another reads or writes. Give each its own elements, write to a second array, or use " +
        "Interlocked.";

    private static string Show(object? value) => value switch
    {
        null => "null",
        string text => $"\"{(text.Length > 60 ? text[..60] + "…" : text)}\"",
        char letter => $"'\\u{(int)letter:x4}'",
        Array array => $"a {DisplayNames.Of(array.GetType())} of {array.LongLength} elements",
        ValueType when Leaf.In(value.GetType()) is [{ Path: "" }] =>
            Convert.ToString(value, CultureInfo.InvariantCulture)!,
        _ => $"a {DisplayNames.Of(value.GetType())}",
    };

    private static (long X, long Y, long Z) Coordinates(object? index) => index switch
    {
        ITuple { Length: 2 } pair => ((int)pair[0]!, (int)pair[1]!, 0),
        ITuple triple => ((int)triple[0]!, (int)triple[1]!, (int)triple[2]!),
        _ => (Convert.ToInt64(index, CultureInfo.InvariantCulture), 0, 0),
    };

    private KernelVerifyException Threw(Exception thrown, string where, bool dependsOnOrder)
    {
        object index = thrown.Data[Extent.IndexKey]!;
        string message =
            Message(dependsOnOrder, $"item {index} throws {thrown.GetType().Name} {where}.", thrown.Message);
        return new KernelVerifyException(message, thrown, Replay)
        {
            DependsOnOrder = dependsOnOrder,
            Suspect = Coordinates(index),
            Data = { [Extent.IndexKey] = index },
        };
    }

    private KernelVerifyException Differs(Difference difference, string first, string second, bool dependsOnOrder)
    {
        Variable variable = difference.Variable;
        string name = footprint.NameOf(variable), field = difference.Leaf.Path + difference.Further;
        string element = variable.Field != null ? "" : Names.Index(variable.Owner!.Instance, difference.Index);
        (string expected, string actual) = (Show(difference.Expected), Show(difference.Actual));

        List<long> writers = FindWriters(difference);
        string[] numbers = [.. writers.Select(unit => $"{Schedule.IndexOf(extent, unit)}")];
        string noun = extent.HasGroups ? "Group" : "Item";
        string who = writers.Count switch
        {
            0 => "No item changes it on the CLR.",
            1 => $"{noun} {numbers[0]} writes it.",
            _ => $"{noun}s {numbers[0]} and {numbers[1]} both write it.",
        };
        (long X, long Y, long Z) suspect = Schedule.FirstItemOf(extent, writers.LastOrDefault());
        string finding =
            $"{name}{element}{field} is {expected} {first}, but {(actual == expected ? "another" : actual)} {second}.";
        return new KernelVerifyException(Message(dependsOnOrder, finding, who), null, Replay)
        {
            DependsOnOrder = dependsOnOrder,
            Variable = name,
            Index = variable.Field == null ? difference.Index : null,
            Field = field.TrimStart('.'),
            Expected = difference.Expected,
            Actual = difference.Actual,
            Suspect = suspect,
            Data = { [Extent.IndexKey] = extent.Index(suspect.X, suspect.Y, suspect.Z) },
        };
    }

    private string Message(bool dependsOnOrder, string finding, string detail) =>
        (dependsOnOrder
            ? "This kernel's result depends on the order of its items."
            : "This kernel does not do what it does on the CLR.") +
        $"\n\n{Names.PositionOf(body.Method)}: {finding}\n    {detail}\n" +
        (dependsOnOrder ? $"  {RaceAdvice}\n" : "") +
        "  To debug the item, set a breakpoint in the body and call this exception's Replay().";

    /// <summary>The first two items, or groups, that change the place.</summary>
    private List<long> FindWriters(Difference difference)
    {
        List<long> writers = [];
        using Snapshot values = inputs.Fork();
        IEnumerable<long> Watched()
        {
            object? last = difference.Leaf.Read(ref difference.In(values));
            foreach (long unit in Schedule.Forward(extent).Units.TakeWhile(_ => writers.Count < 2))
            {
                yield return unit;
                object? now = difference.Leaf.Read(ref difference.In(values));
                if (difference.Leaf.IsReference ? now != last : !now!.Equals(last))
                    writers.Add(unit);
                last = now;
            }
        }
        RunOnClr(new Schedule(Watched()), values);
        return writers;
    }

    private void Replay(long x, long y, long z)
    {
        var only = new Schedule([Schedule.UnitOf(extent, x, y, z)]);
        lock (StaticsGate)
        {
            PreservingFixed(() =>
            {
                using Snapshot values = inputs.Fork();
                DebugLoop.Run(extent, values.Bind(body), only with { AddressOf = values.AddressOf });
                return true;
            });
        }
    }
}
