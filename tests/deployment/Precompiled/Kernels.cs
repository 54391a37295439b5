using System.Numerics;
using Kiln;

namespace Precompiled;

internal readonly struct Saxpy(float a, float[] x, float[] y) : IKernel
{
    public void Execute(int i) => y[i] = a * x[i] + y[i];
}

internal readonly struct Scale<T>(T factor, DeviceArray<T> values) : IKernel where T : unmanaged, INumber<T>
{
    public void Execute(int i) => values[i] *= factor;
}

internal sealed class Settings
{
    public static readonly int[] Primes = [2, 3, 5, 7];
    public static int Offset;

    public (byte Low, long Wide, short High) Mixed = (1, 20, 300);
}

internal readonly record struct Table(Settings Settings, long[,] Cells) : IKernel2D
{
    public void Execute(int x, int y) =>
        Cells[y, x] =
            Settings.Primes[x] * y + Settings.Offset + Settings.Mixed.Low + Settings.Mixed.Wide + Settings.Mixed.High;
}

internal abstract class Shape
{
    public abstract double Area { get; }
}

internal sealed class Square(double side) : Shape
{
    public override double Area => side * side;
}

internal sealed class Pair(Shape first, Shape second) : Shape
{
    public override double Area => first.Area + second.Area;
}

internal sealed class FromFile : Shape
{
    public override double Area => File.ReadAllText("area").Length;
}

internal sealed record Measured(double Area, string Label);

internal readonly struct Areas(List<(Shape Shape, int Copies)> shapes, Measured[] results) : IKernel
{
    public void Execute(int i) =>
        results[i] = new Measured(shapes[i].Shape.Area * shapes[i].Copies, i == 0 ? "first" : "later");
}

internal sealed class LimitException(string message) : Exception(message);

internal readonly struct Limits(string name, int[] values) : IKernel
{
    public void Execute(int i)
    {
        if (values[i] > 100)
            throw new LimitException($"{name}[{i}] is {values[i]}");
        values[i] = Math.Clamp(values[i], 0, values[0]);
    }
}

internal readonly struct Sums(int[] values, int[] totals) : IGroupKernel
{
    public void Execute(Group group)
    {
        int total = group.Reduce(values[group.GlobalIndex], (a, b) => a + b);
        if (group.LocalIndex == 0)
            totals[group.Index] = total;
    }
}
