namespace Kiln.Cli;

/// <summary>Kiln.Compute.targets and docs/tool.md count on these numbers.</summary>
internal enum ExitCode
{
    Success = 0,
    Refused = 1,
    BadInput = 2,

    /// <summary>Nothing was refused, but some code could not be loaded.</summary>
    Incomplete = 3,
}
