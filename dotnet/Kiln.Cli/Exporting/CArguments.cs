using System.Reflection;
using System.Text;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Launching;

namespace Kiln.Cli.Exporting;

/// <summary>
/// Writes a kernel's plan as C: a struct of what a launch would read, and the statements that pack it.
/// </summary>
internal sealed class CArguments
{
    private static readonly string[] DeviceAxes = ["Width", "Height", "Depth"];

    private readonly Plan plan;
    private readonly CTypes types;
    private readonly FieldInfo kernelField;
    private readonly CNames names = new();
    private readonly Dictionary<string, Argument> byPath = [];

    public CArguments(Plan plan, FieldInfo kernelField, CTypes types)
    {
        (this.plan, this.kernelField, this.types) = (plan, kernelField, types);
        if (plan.SeesClasses)
            throw Refusal("It makes objects, or reaches them through arrays or virtual calls");

        // All of the struct's own fields, so that a caller's code does not depend on what the optimiser removes.
        foreach (Leaf leaf in LeavesOf(kernelField, parent: "")
            .Where(leaf => leaf.Type.IsValueType || ElementOf(leaf.Type) != null))
            ArgumentFor(leaf);
        foreach (Plan.Step slot in plan.Slots)
            Pack(slot);
    }

    public StringBuilder Members { get; } = new();

    public StringBuilder Statements { get; } = new();

    private static KernelCompileException Refusal(string cause) =>
        new($"{cause}, so it cannot be exported. An exported kernel takes values, and arrays of them.");

    private static Type? ElementOf(Type type)
    {
        Type? element = type.IsArray ? type.GetElementType()
            : type.BaseType is { IsGenericType: true } parent &&
                parent.GetGenericTypeDefinition() == typeof(DeviceMemory<>)
                ? parent.GenericTypeArguments[0]
                : null;
        return element != null && ValueShape.Of(element).References.Length == 0 ? element : null;
    }

    private static IEnumerable<Leaf> Leaves(Type type, string path, int offset, bool splits = false) =>
        Types.KindOf(type) == TypeKind.Struct && (splits || ValueShape.Of(type).References.Length > 0)
            ? CTypes.FieldsOf(type).SelectMany(
                field => Leaves(field.FieldType, $"{path}.{DisplayNames.Of(field)}", offset + Fields.OffsetOf(field)))
            : [new Leaf(path, offset, type)];

    private IEnumerable<Leaf> LeavesOf(FieldInfo field, string parent) => field == kernelField
        ? Leaves(field.FieldType, "", 0, splits: true)
        : Leaves(field.FieldType,
            $"{(field.IsStatic ? DisplayNames.Of(field.DeclaringType!) : parent)}.{DisplayNames.Of(field)}", 0);

    private IEnumerable<Leaf> LeavesOf(Plan.Step step) =>
        LeavesOf(step.FieldInfo!, step.Node < 0 ? "" : Node(step.Node).Path);

    private Leaf Node(int index) => plan.Nodes[index] switch
    {
        { Source: Plan.Source.Target } => new Leaf("", 0, typeof(object)),
        { Source: Plan.Source.Reference } node
            when LeavesOf(node).FirstOrDefault(leaf => leaf.Offset == node.OffsetInField) is { } leaf => leaf,
        _ => throw Refusal("It reads a string or an object of the base library"),
    };

    private Argument ArgumentFor(Leaf leaf, bool isPointer = false)
    {
        if (byPath.TryGetValue(leaf.Path, out Argument? known))
            return known;
        string name = names.Take(leaf.Path);
        if (leaf.Type.IsValueType || leaf.Type.IsPointer)
        {
            Members.Append($"    {types.NameOf(leaf.Type)}{(isPointer ? "*" : "")} {name};\n");
            return byPath[leaf.Path] = new Argument($"arguments->{name}", []);
        }

        Type element = ElementOf(leaf.Type)
            ?? throw Refusal($"It reads '{leaf.Path.Trim('.')}', which is of type {DisplayNames.Of(leaf.Type)}");
        bool isWritten = plan.Regions.Any(
            region => region is { IsWritten: true, Source: Plan.Source.Data } && Node(region.Node) == leaf);
        string[] axes = leaf.Type.IsArray && !leaf.Type.IsSZArray
            ? [.. Enumerable.Range(0, leaf.Type.GetArrayRank()).Select(axis => $"length{axis}")]
            : Array.FindAll(DeviceAxes, axis => leaf.Type.GetProperty(axis) != null) is [_, ..] named ? named
            : ["length"];
        string[] lengths = Array.ConvertAll(axes, axis => names.Take($"{name}_{axis.ToLowerInvariant()}"));
        Members.Append($"    {(isWritten ? "" : "const ")}{types.NameOf(element)}* {name};\n");
        Members.Append(
            $"    {(leaf.Type.IsArray || axes.Length > 1 ? "int32_t" : "int64_t")} {string.Join(", ", lengths)};\n");
        return byPath[leaf.Path] = new Argument($"arguments->{name}", Array.ConvertAll(lengths,
            length => $"(uint64_t)(arguments->{name} && arguments->{length} > 0 ? arguments->{length} : 0)"));
    }

    private void Pack(Plan.Step slot)
    {
        void Set(string value) => Statements.Append($"    slots[{slot.Index}] = {value};\n");
        void SetRegion(Argument memory, string count)
        {
            Set($"(uintptr_t){memory.Value}");
            Statements.Append($"    bytes[{Array.IndexOf(plan.Regions, slot)}] = {slot.Bytes} * {count};\n");
        }

        switch (slot.Source)
        {
            case Plan.Source.Token: Set(TokenOf(slot.Node)); break;
            case Plan.Source.Measure: Set(Measure(ArgumentFor(Node(slot.Node)), slot.Number)); break;
            case Plan.Source.Data: SetRegion(ArgumentFor(Node(slot.Node)), ArgumentFor(Node(slot.Node)).Count); break;
            case Plan.Source.FieldAddress: SetRegion(ArgumentFor(LeavesOf(slot).First(), isPointer: true), "1"); break;
            case Plan.Source.Value when slot.FieldInfo!.DeclaringType!.IsAssignableTo(typeof(DeviceMemory)):
                Set(DeviceMeasure(ArgumentFor(Node(slot.Node)), DisplayNames.Of(slot.FieldInfo)));
                break;
            default: CopyValue(slot); break;
        }
    }

    /// <summary>The kernel may load part of an argument, or several at once.</summary>
    private void CopyValue(Plan.Step slot)
    {
        foreach (Leaf leaf in LeavesOf(slot))
        {
            int start = Math.Max(leaf.Offset, slot.OffsetInField);
            int end = Math.Min(leaf.Offset + CTypes.SizeOf(leaf.Type), slot.OffsetInField + slot.Bytes);
            if (start < end)
            {
                Statements.Append($"    memcpy((char*)&slots[{slot.Index}] + {start - slot.OffsetInField}, " +
                    $"(const char*)&{ArgumentFor(leaf).Value} + {start - leaf.Offset}, {end - start});\n");
            }
        }
    }

    /// <summary>As <see cref="Plan.TokenOf"/>. The objects on the way to arguments always exist.</summary>
    private string TokenOf(int node)
    {
        if (ElementOf(Node(node).Type) == null)
            return $"{node + 1}";
        string array = ArgumentFor(Node(node)).Value;
        IEnumerable<string> earlier = Enumerable.Range(0, node).Where(other => Node(other).Type == Node(node).Type)
            .Select(other => $"{array} == {ArgumentFor(Node(other)).Value} ? {other + 1} : ");
        return $"!{array} ? 0 : {string.Concat(earlier)}{node + 1}";
    }

    private static string Measure(Argument array, int measure) => measure switch
    {
        Measures.HashCode => throw Refusal("It takes an object's hash code"),
        Measures.Count => $"{array.Count} > INT32_MAX ? INT32_MAX : {array.Count}",
        Measures.Rank => $"{array.Lengths.Length}",
        _ => measure % 2 == 0 ? array.Lengths.ElementAtOrDefault(measure / 2 - 1) ?? "0" : "0",
    };

    private static string DeviceMeasure(Argument array, string field) => field switch
    {
        "limit" => $"{array.Count} > 1u << 31 ? 1u << 31 : {array.Count}",
        nameof(DeviceArray<>.LongLength) => array.Count,
        _ => array.Lengths.ElementAtOrDefault(Array.IndexOf(DeviceAxes, field))
            ?? throw Refusal($"It reads the {field} of a device array"),
    };

    /// <summary>A reference, or a value without references, at an offset in a field.</summary>
    private sealed record Leaf(string Path, int Offset, Type Type);

    /// <summary>C expressions.</summary>
    private sealed record Argument(string Value, string[] Lengths)
    {
        public string Count => string.Join(" * ", Lengths);
    }
}
