using Kiln.Clr;

namespace Kiln;

/// <summary>What a <see cref="KernelRemark"/> is about.</summary>
public enum RemarkKind
{
    /// <summary>The CPU runs several items side by side, in SIMD lanes.</summary>
    Vectorized,

    /// <summary>The CPU runs one item at a time on each thread. The message says why.</summary>
    RunsScalar,

    /// <summary>Neighbouring items read unrelated places, so each needs a load of its own.</summary>
    Gather,

    /// <summary>Neighbouring items write unrelated places, so each needs a store of its own.</summary>
    Scatter,

    /// <summary>Neighbouring items touch places that are far apart, and use little of each cache line.</summary>
    Strided,

    /// <summary>A check could not be proved or moved in front of the launch or the loop.</summary>
    CheckKept,

    /// <summary>An object is made on the kernel's heap.</summary>
    Allocates,

    /// <summary>An atomic update, which is slow where many items share its place.</summary>
    Atomic,

    /// <summary>A loop whose number of iterations differs between neighbouring items.</summary>
    DivergentLoop,

    /// <summary>A local array or the stack of a recursion lies in memory, not in registers.</summary>
    PrivateMemory,

    /// <summary>A division of 64-bit integers by a variable.</summary>
    SlowDivision,
}

/// <summary>The compiler's word on one of the user's lines, or on the kernel as a whole.</summary>
/// <param name="Kind">What it is about.</param>
/// <param name="Message">A sentence that starts with a few fixed words, such as "gather" or "check kept".</param>
/// <param name="Method">The method that the line is in.</param>
/// <param name="Path">The source file, or null without a PDB.</param>
/// <param name="Line">The line, from 1, or 0 without a PDB.</param>
public sealed record KernelRemark(RemarkKind Kind, string Message, string Method, string? Path, int Line)
{
    /// <summary>Such as <c>Blur.cs:12: gather: ...</c></summary>
    public override string ToString() =>
        $"{(Path == null ? Method : $"{SourceLines.FileName(Path)}:{Line}")}: {Message}";
}
