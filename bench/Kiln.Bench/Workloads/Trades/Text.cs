namespace Kiln.Bench.Workloads;

internal static class Text
{
    /// <summary>The Levenshtein distance from words of 3 to 8 letters to one query.</summary>
    public static Workload EditDistance(int count)
    {
        var random = new Random(28);
        var starts = new int[count + 1];
        for (int i = 0; i < count; i++)
            starts[i + 1] = starts[i] + random.Next(3, 9);
        char[] letters = random.GetItems<char>("eklnrait", starts[count]);
        string query = "kernel";
        var distances = new int[count];
        return new(count, i => distances[i] = Distance(letters.AsSpan(starts[i]..starts[i + 1]), query), distances);
    }

    /// <summary>Parses signed integers that are right-aligned in ASCII fields of 12 bytes.</summary>
    public static Workload ParseNumbers(int count)
    {
        const int Field = 12;
        var random = new Random(29);
        var records = new byte[count * Field];
        for (int i = 0; i < count; i++)
        {
            int number = random.Next(-999_999_999, 999_999_999) >> random.Next(24);
            System.Text.Unicode.Utf8.TryWrite(records.AsSpan(i * Field), $"{number,Field}", out _);
        }
        var numbers = new int[count];
        return new(count, i => numbers[i] = Parse(records.AsSpan(i * Field, Field)), numbers);
    }

    private static int Distance(ReadOnlySpan<char> word, string query)
    {
        Span<int> row = stackalloc int[16];
        for (int j = 0; j <= query.Length; j++)
            row[j] = j;
        foreach (char letter in word)
        {
            int diagonal = row[0]++;
            for (int j = 1; j <= query.Length; j++)
            {
                int replaced = diagonal + (letter == query[j - 1] ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.Min(replaced, Math.Min(row[j], row[j - 1]) + 1);
            }
        }
        return row[query.Length];
    }

    private static int Parse(ReadOnlySpan<byte> field)
    {
        int value = 0, sign = 1;
        foreach (byte symbol in field)
        {
            if (char.IsAsciiDigit((char)symbol))
                value = checked(10 * value + (symbol - '0'));
            else if (symbol == '-')
                sign = -1;
            else if (symbol != ' ')
                throw new FormatException($"Byte {symbol} is no part of a number.");
        }
        return sign * value;
    }
}
