using System.Runtime.Intrinsics.X86;
using Kiln.Fuzz.Generation;

namespace Kiln.Fuzz;

internal enum Il { Debug, Release }

/// <summary>The values of KILN_CPU and KILN_TUNE, which a process reads once. Empty ones are the defaults.</summary>
internal readonly record struct Machine(string Processor, string Tuning);

/// <summary>One way of compiling a kernel. A second way would cost as much as a new kernel, and find less.</summary>
internal sealed record Trial(Il Il, int Width, Machine Machine)
{
    private static readonly string[] Processors =
    [
        "", "",
        .. Sse42.IsSupported ? ["x86-64-v2"] : (string[])[],
        .. Avx2.IsSupported ? ["x86-64-v3", "x86-64-v3"] : (string[])[],
        .. Avx512F.IsSupported ? ["x86-64-v4"] : (string[])[],
    ];

    public static Trial Of(int seed, Settings settings)
    {
        var choose = new Choices(~seed);
        Il il = choose.Chance(30) ? Il.Debug : Il.Release;
        if (settings.DeviceId != "cpu")
            return new(settings.Il ?? il, settings.Width ?? 0, new("", ""));

        // The tunings apply only where Kiln chooses the width, and mostly to the idioms.
        bool isIdiom = KernelGenerator.IsIdiom(seed), isEager = choose.Chance(isIdiom ? 30 : 2);
        int width = isEager || choose.Chance(isIdiom ? 50 : 25) ? 0 : choose.OneOf(1, 4, 4, 8, 8, 16, 16, 32, 64);
        string processor = choose.OneOf(Processors);
        return new(settings.Il ?? il, settings.Width ?? width, new(
            Environment.GetEnvironmentVariable("KILN_CPU") ?? processor,
            Environment.GetEnvironmentVariable("KILN_TUNE") ?? (isEager ? "eager" : "")));
    }

    public override string ToString() =>
        $"{Il} IL, width {Width}, KILN_CPU={Machine.Processor} KILN_TUNE={Machine.Tuning}";
}
