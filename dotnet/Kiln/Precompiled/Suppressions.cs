using System.Diagnostics.CodeAnalysis;
using Kiln.Precompiled;

[module: UnconditionalSuppressMessage("Trimming", "IL2026", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2055", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2060", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2065", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2067", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2070", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2072", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("Trimming", "IL2075", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("SingleFile", "IL3000", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("SingleFile", "IL3002", Justification = Suppressions.Reason)]
[module: UnconditionalSuppressMessage("AOT", "IL3050", Justification = Suppressions.Reason)]

namespace Kiln.Precompiled;

internal static class Suppressions
{
    public const string Reason =
        "A precompiled kernel reflects only on what its generated code names, and so keeps. All other reflection is " +
        "behind public methods that carry these warnings themselves.";
}
