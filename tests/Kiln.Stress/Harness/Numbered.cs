namespace Kiln.Stress.Harness;

/// <summary>Any number of kernels, each with code of its own.</summary>
internal static class Numbered
{
    public interface INumber
    {
        static abstract int Value { get; }
    }

    /// <summary>Launches the kernel of that number, and checks its results.</summary>
    public static void Launch(Device device, int number)
    {
        Type type = typeof(Zero);
        foreach (char digit in Convert.ToString(number, 8))
            type = typeof(Append<,>).MakeGenericType(type, Digits[digit - '0']);
        var launch = typeof(Numbered).GetMethod(nameof(Multiples))!.MakeGenericMethod(type);
        Assert.Equal(Make(Few, i => i * (number + 1) + number), launch.CreateDelegate<Func<Device, int[]>>()(device));
    }

    public static int[] Multiples<T>(Device device) where T : struct, INumber
    {
        var results = new int[Few];
        device.For(Few, i => results[i] = i * (T.Value + 1) + T.Value);
        return results;
    }

    private static Type[] Digits =>
    [
        typeof(Zero), typeof(Next<Zero>), typeof(Next<Next<Zero>>), typeof(Next<Next<Next<Zero>>>),
        typeof(Four), typeof(Next<Four>), typeof(Next<Next<Four>>), typeof(Next<Next<Next<Four>>>),
    ];

    private struct Zero : INumber
    {
        public static int Value => 0;
    }

    private struct Four : INumber
    {
        public static int Value => 4;
    }

    private struct Next<T> : INumber where T : struct, INumber
    {
        public static int Value => T.Value + 1;
    }

    private struct Append<TFront, TDigit> : INumber where TFront : struct, INumber where TDigit : struct, INumber
    {
        public static int Value => 8 * TFront.Value + TDigit.Value;
    }
}
