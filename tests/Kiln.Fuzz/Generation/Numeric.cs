namespace Kiln.Fuzz.Generation;

/// <summary>A numeric type of C#, with the constants at which arithmetic tends to go wrong. None is zero.</summary>
internal sealed record Numeric(string Name, params string[] Literals)
{
    public static readonly Numeric Byte = new("byte", "1", "7", "128", "255");
    public static readonly Numeric Short = new("short", "1", "-1", "300", "short.MinValue");
    public static readonly Numeric Int =
        new("int", "1", "2", "3", "5", "8", "-1", "-7", "31", "255", "1 << 30", "int.MinValue");
    public static readonly Numeric Long = new("long", "1", "-1", "6", "1L << 32", "long.MaxValue", "long.MinValue");
    public static readonly Numeric Float = new("float", "1", "0.1", "-2.5", "1e30", "1e-40", "float.NaN");

    public static readonly Numeric[] Integers =
    [
        Int, Long, Byte, Short,
        new("uint", "1", "3", "16", "0x80000000", "uint.MaxValue"),
        new("ulong", "1", "10", "1UL << 63", "ulong.MaxValue"),
        new("sbyte", "1", "-1", "127", "-128"),
        new("ushort", "1", "9", "32768", "65535"),
        new("nint", "1", "-1", "12", "int.MinValue"),
    ];

    public static readonly Numeric[] All =
        [.. Integers, Float, new("double", "1", "0.3", "-4", "1e300", "3e9", "double.PositiveInfinity")];

    public bool IsInteger => Integers.Contains(this);

    /// <summary>The captured array that kernels only read.</summary>
    public string Input => $"{Name}In";

    /// <summary>The captured array in which each item owns some elements.</summary>
    public string Output => $"{Name}Out";

    /// <summary>A long that tells values of this type apart.</summary>
    public string Bits(string value) => IsInteger ? $"(long){value}" : $"Workspace.Bits({value})";

    public override string ToString() => Name;
}
