using System.Text;

namespace Kiln.Cli.Exporting;

/// <summary>Gives out identifiers that differ from each other, and that are valid in both C and C++.</summary>
internal sealed class CNames
{
    /// <summary>The keywords and macros that C# or F# would allow as a name.</summary>
    private const string Reserved =
        "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class compl concept " +
        "const constexpr continue decltype default delete do double else enum errno explicit export extern false " +
        "float for friend goto if inline int linux long mutable namespace new noexcept not not_eq nullptr operator " +
        "or or_eq private protected public register requires restrict return short signed sizeof static struct " +
        "switch template this throw true try typedef typeid typename typeof union unix unsigned using virtual void " +
        "volatile while xor xor_eq INFINITY NAN NULL";

    private readonly HashSet<string> taken = [.. Reserved.Split(' ')];

    /// <summary>A string literal of the text's UTF-8.</summary>
    public static string Quote(string text) => '"' + string.Concat(Encoding.UTF8.GetBytes(text).Select(unit =>
        unit is >= 0x20 and < 0x7F && !@"""\?".Contains((char)unit)
            ? $"{(char)unit}"
            : $"\\{Convert.ToString(unit, 8).PadLeft(3, '0')}")) + '"';

    public string Take(string wanted)
    {
        string name = string.Concat(wanted.Select(letter => char.IsAsciiLetterOrDigit(letter) ? letter : '_'))
            .Trim('_');
        if (name is [] or [>= '0' and <= '9', ..])
            name = "v" + name;
        while (!taken.Add(name))
            name += '_';
        return name;
    }
}
