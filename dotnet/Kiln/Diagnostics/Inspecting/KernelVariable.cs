namespace Kiln;

/// <summary>How a captured variable reaches the device at each launch.</summary>
public enum VariableTransfer
{
    /// <summary>Its value is an argument of the launch.</summary>
    Argument,

    /// <summary>The kernel uses it where it is: a pinned array on the CPU, or a device array.</summary>
    InPlace,

    /// <summary>It is copied to the device.</summary>
    CopiedIn,

    /// <summary>It is copied back, and also to the device unless the items are known to fill it.</summary>
    CopiedOut,

    /// <summary>It is copied to the device and back.</summary>
    CopiedInAndOut,
}

/// <summary>Something that a kernel captures.</summary>
/// <param name="Name">
/// Its path, such as <c>settings.Weights</c>; for a field of many objects, <c>Class.Field</c>.
/// </param>
/// <param name="IsRead">Whether the kernel may read it.</param>
/// <param name="IsWritten">Whether the kernel may write it.</param>
/// <param name="IsAtomic">Whether some access is atomic or volatile.</param>
/// <param name="Transfer">How it reaches the device.</param>
/// <param name="Bytes">Its present size, or null if that is unknown.</param>
public sealed record KernelVariable(
    string Name, bool IsRead, bool IsWritten, bool IsAtomic, VariableTransfer Transfer, long? Bytes)
{
    /// <summary>Such as <c>prices: written, copied out, 4,000 bytes</c>.</summary>
    public override string ToString()
    {
        string use = IsAtomic ? "used atomically" : !IsWritten ? "read" : IsRead ? "read and written" : "written";
        string transfer = Transfer switch
        {
            VariableTransfer.Argument => "passed as an argument",
            VariableTransfer.InPlace => "used in place",
            VariableTransfer.CopiedIn => "copied in",
            VariableTransfer.CopiedOut => "copied out",
            _ => "copied in and out",
        };
        return $"{Name}: {use}, {transfer}" +
            (Bytes is { } bytes ? FormattableString.Invariant($", {bytes:N0} bytes") : "");
    }
}
