using System.Reflection;
using System.Text;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Diagnostics;

/// <summary>Makes a <see cref="KernelInspection"/> of the findings that src/inspect/inspector.h describes.</summary>
internal sealed unsafe class Inspector
{
    public const string NeedsIL = "Inspecting a kernel reads its IL, which NativeAOT and trimming do not keep.";

    private readonly Device device;
    private readonly MethodInfo body;
    private readonly Rehearsal? launch;
    private readonly Kernel kernel;
    private readonly Plan plan;
    private readonly SourceTexts sources;
    private NativeBytes findings;

    private Inspector(Device device, in Extent extent, MethodInfo body, Rehearsal? launch)
    {
        (this.device, this.body, this.launch) = (device, Names.UsersMethod(body), launch);
        NativeBytes found;
        var oracle = new Oracle(body, launch?.Kernel.Classes ?? []);
        nint handle = oracle.Compile(device.Handle, Kernel.RequestOf(device.Options, extent), &found);
        kernel = new Kernel(device, extent, handle, oracle.Handles, oracle.Classes);
        (findings, plan, sources) = (found, kernel.Plan, new SourceTexts(kernel.Handles));
    }

    public static KernelInspection Inspect(Device device, in Extent extent, Delegate body)
    {
        ArgumentNullException.ThrowIfNull(body);
        if (device.IsDebug)
            throw new NotSupportedException(
                "The debug device compiles nothing. Inspect the body on Device.Cpu or a GPU.");
        body = Capture.Innermost(body);
        return new Inspector(device, extent, body.Method, Rehearsal.Of(device, extent, body)).Read();
    }

    /// <summary>Without an instance, sizes are unknown, and calls reach only the classes that the body makes.</summary>
    public static KernelInspection Inspect(Device device, in Extent extent, MethodInfo body) =>
        new Inspector(device, extent, body, null).Read();

    private KernelInspection Read()
    {
        RegionUse[] regions = findings.ReadList<RegionUse>().ToArray();
        KernelRemark[] remarks = ReadEach(ReadRemark);
        KernelListing[] listings = ReadEach(ReadListing);
        return new KernelInspection
        {
            Name = Names.Of(body),
            Target = device.Id,
            Variables = [.. Variables(regions).Distinct()],
            Remarks = [.. remarks.Distinct().OrderBy(remark => remark.Path, StringComparer.Ordinal)
                .ThenBy(remark => remark.Line)],
            Listings = listings,
            Warnings = sources.Warnings,
        };
    }

    private T[] ReadEach<T>(Func<T> read) => [.. Enumerable.Range(0, findings.ReadInt()).Select(_ => read())];

    private string ReadText() => Encoding.UTF8.GetString(findings.ReadList<byte>());

    private (string Method, string Path, int Line) ReadSource() => (ReadText(), ReadText(), findings.ReadInt());

    private KernelRemark ReadRemark()
    {
        (string method, string path, int line) = ReadSource();
        if (method.Length == 0)
            (method, (path, line)) = (DisplayNames.Of(body), SourceLines.Find(body, 0) ?? ("", 0));
        (var kind, int region) = ((RemarkKind)findings.ReadInt(), findings.ReadInt());
        string name = (uint)region < plan.Regions.Length ? $"'{Names.Of(kernel, plan.Regions[region])}'" : "objects";
        return new KernelRemark(kind, ReadText().Replace("{0}", name), method, line == 0 ? null : path, line);
    }

    private KernelListing ReadListing()
    {
        string name = ReadText();
        string comment = Path.GetExtension(name) switch { ".ll" => ";", ".s" => "#", _ => "//" };
        var text = new StringBuilder();
        for (int parts = findings.ReadInt(); parts > 0; parts--)
        {
            if (ReadSource() is (_, var path, > 0 and var line))
                text.Append($"{comment} {SourceLines.FileName(path)}:{line}{sources.Quote(path, line)}\n");
            text.Append(ReadText());
        }
        return new KernelListing(name, text.ToString());
    }

    private IEnumerable<KernelVariable> Variables(RegionUse[] regions)
    {
        bool isCpu = device.Kind == DeviceKind.Cpu;
        foreach ((Plan.Step step, RegionUse region) in plan.Regions.Zip(regions))
        {
            object? instance = step.Source == Plan.Source.Data ? Instance(plan.Nodes[step.Node]) : null;
            bool isResident =
                instance is DeviceMemory || (step.Source == Plan.Source.Data && IsResident(plan.Nodes[step.Node]));
            long? bytes = instance switch
            {
                Array array => array.LongLength * step.Bytes,
                string text => (long)text.Length * step.Bytes,
                DeviceMemory memory => memory.Bytes,
                _ => step.Source == Plan.Source.Data ? null : step.Bytes,
            };
            yield return Variable(Names.Of(kernel, step), region.Flags, isCpu || isResident, bytes);
        }
        foreach (Plan.Step step in plan.Slots)
        {
            if (step.Source == Plan.Source.Value &&
                !step.FieldInfo!.DeclaringType!.IsAssignableTo(typeof(DeviceMemory)))
                yield return new KernelVariable(
                    Names.Of(kernel, step), true, false, false, VariableTransfer.Argument, step.Bytes);
        }
        if (!plan.HasHeap)
            yield break;
        yield return Variable("objects", regions[^1].Flags | Use.Reads, inPlace: false, launch?.ImageBytes);
        foreach (HeapPlan.Static item in plan.Heap.Statics)
            yield return Variable(Names.Member("", item.Info), item.Use, inPlace: false, null);
        foreach (HeapPlan.Field field in plan.Heap.Fields.Where(field => field.Use != Use.None))
            yield return Variable(
                Names.Member(DisplayNames.Of(field.Info.DeclaringType!), field.Info), field.Use, inPlace: false, null);
    }

    /// <summary>The launch's plan has the same nodes, as it was compiled from the same classes.</summary>
    private object? Instance(Plan.Step node) => launch?.Objects[node.Index];

    private static bool IsResident(Plan.Step node) => node.FieldInfo is { } field &&
        Names.PartAt(field.FieldType, node.OffsetInField, IntPtr.Size).Type.IsAssignableTo(typeof(DeviceMemory));

    private static KernelVariable Variable(string name, Use use, bool inPlace, long? bytes)
    {
        (bool reads, bool writes) = (use.HasFlag(Use.Reads), use.HasFlag(Use.Writes));
        VariableTransfer transfer = inPlace ? VariableTransfer.InPlace
            : !writes ? VariableTransfer.CopiedIn
            : reads ? VariableTransfer.CopiedInAndOut : VariableTransfer.CopiedOut;
        return new KernelVariable(name, reads, writes, use.HasFlag(Use.Synchronises), transfer, bytes);
    }

    private readonly record struct RegionUse(int Slot, Use Flags, int ElementBytes);
}
