using System.Text;

namespace Kiln;

/// <summary>One form of a kernel's code, with the user's lines as comments.</summary>
/// <param name="Name">
/// A file name. <c>item.ll</c> is the LLVM IR of one item. <c>code.s</c> is the CPU's assembly. A GPU has
/// <c>general</c> code that suits every launch, and often <c>tuned</c> code for launches whose arrays are long enough.
/// </param>
/// <param name="Text">The code.</param>
public sealed record KernelListing(string Name, string Text);

/// <summary>What the compiler makes of a body. See <see cref="Device.Inspect(Action{int})"/>.</summary>
public sealed class KernelInspection
{
    internal KernelInspection()
    {
    }

    /// <summary>Names the body, such as <c>a lambda in Blur.Run (Blur.cs:10)</c>.</summary>
    public string Name { get; internal init; } = "";

    /// <summary>The id of the device or target.</summary>
    public string Target { get; internal init; } = "";

    /// <summary>What a launch reads, writes and copies.</summary>
    public IReadOnlyList<KernelVariable> Variables { get; internal init; } = [];

    /// <summary>In the order of their lines.</summary>
    public IReadOnlyList<KernelRemark> Remarks { get; internal init; } = [];

    /// <summary>The IR, and then the device's code, with the version that most launches run first.</summary>
    public IReadOnlyList<KernelListing> Listings { get; internal init; } = [];

    /// <summary>A sentence for each PDB or source file that is missing or stale.</summary>
    public IReadOnlyList<string> Warnings { get; internal init; } = [];

    /// <summary>The optimised LLVM IR of one item.</summary>
    public string Ir => Listings[0].Text;

    /// <summary>The assembly, PTX or shader that most launches run.</summary>
    public string Code => Listings[1].Text;

    /// <summary>The variables, remarks and warnings, without the code.</summary>
    public override string ToString()
    {
        StringBuilder text = new StringBuilder().AppendLine($"Kernel: {Name}, for {Target}");
        void Section(string title, IReadOnlyList<object> lines)
        {
            if (lines.Count > 0)
                text.AppendLine($"{title}:").AppendJoin("", lines.Select(line => $"  {line}{Environment.NewLine}"));
        }
        Section("Variables", Variables);
        Section("Remarks", Remarks);
        Section("Warnings", Warnings);
        return text.ToString();
    }
}
