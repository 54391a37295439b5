namespace Kiln.Fuzz.Generation;

/// <summary>The random decisions that make one kernel.</summary>
internal sealed class Choices(int seed)
{
    // The first numbers of Random follow the seed too closely.
    private readonly Random _random = new((int)Scramble((ulong)seed));

    /// <summary>SplitMix64's finaliser.</summary>
    public static ulong Scramble(ulong bits)
    {
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
        return bits ^ bits >> 31;
    }

    /// <summary>A number from <paramref name="least"/> to <paramref name="greatest"/>, both included.</summary>
    public int Between(int least, int greatest) => _random.Next(least, greatest + 1);

    public bool Chance(int percent) => _random.Next(100) < percent;

    public T OneOf<T>(params IReadOnlyList<T> options) => options[_random.Next(options.Count)];

    /// <summary>Makes one of the options, each as often as its weight says.</summary>
    public T Weighted<T>(params (int Weight, Func<T> Make)[] options)
    {
        int ticket = _random.Next(options.Sum(option => option.Weight));
        return options.First(option => (ticket -= option.Weight) < 0).Make();
    }
}
