using System.Diagnostics.CodeAnalysis;

namespace Samples;

/// <summary>Reads a command line from left to right, and ends the program if it is wrong.</summary>
/// <param name="usage">Such as <c>Mandelbrot OUTPUT.png [WIDTH HEIGHT]</c>.</param>
internal sealed class Arguments(string[] args, string usage)
{
    private readonly Queue<string> rest = new(args);

    /// <summary>The next argument, which is required unless there is a fallback.</summary>
    public string Text(string name, string? fallback = null)
    {
        string? text = rest.TryDequeue(out string? given) ? given : fallback;
        if (string.IsNullOrEmpty(text))
            Refuse($"{name} is missing.");
        return text;
    }

    /// <summary>The next argument as a whole number, or the fallback if none is left.</summary>
    public int Number(string name, int fallback, int max, int min = 1)
    {
        if (!rest.TryDequeue(out string? text))
            return fallback;
        if (!int.TryParse(text, out int number) || number < min || number > max)
            Refuse($"{name} must be a whole number from {min} to {max}, not '{text}'.");
        return number;
    }

    /// <summary>Refuses any argument that has not been read.</summary>
    public void End()
    {
        if (rest.TryPeek(out string? extra))
            Refuse($"'{extra}' is one argument too many.");
    }

    /// <summary>Prints the reason and the usage, and exits with status 2.</summary>
    [DoesNotReturn]
    public void Refuse(string reason)
    {
        Console.Error.WriteLine($"{reason}\nusage: {usage}");
        Environment.Exit(2);
    }
}
