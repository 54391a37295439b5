namespace Kiln.Fuzz.Generation;

/// <summary>The random decisions that make one kernel.</summary>
internal sealed class Choices(int seed)
{
    private readonly Random _random = new(seed);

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
