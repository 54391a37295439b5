using System.Runtime.CompilerServices;

namespace Kiln.Tests.Language;

public class StructTests
{
    private struct Counter(int start)
    {
        public int Value { get; private set; } = start;

        public int Next() => Value++;

        public void Restart(int at) => this = new Counter(at);
    }

    private readonly record struct Point(float X, float Y)
    {
        public static Point operator +(Point a, Point b) => new(a.X + b.X, a.Y + b.Y);

        public static Point operator *(Point a, float scale) => new(a.X * scale, a.Y * scale);

        public static implicit operator Point(int diagonal) => new(diagonal, diagonal);

        public float this[int axis] => axis == 0 ? X : Y;
    }

    [Theory, EachDevice]
    public void AssignmentAndArgumentsCopy(Device device) => device.MatchesClr(run =>
    {
        static int Spend(Counter copy) => copy.Next() + copy.Next();
        static int Peek(in Counter original) => original.Next() + original.Next();

        Counter[] counters = Make(N, i => new Counter(i));
        var o = new (int, int, int, int)[N];
        run.For(N, i =>
        {
            Counter copy = counters[i];
            copy.Next();
            if (i % 3 == 0)
                counters[i].Restart(-i);
            o[i] = (Spend(counters[i]), Peek(counters[i]), counters[i].Next(), copy.Value);
        });
        return (counters, o);
    });

    [Theory, EachDevice]
    public void OperatorsIndexersAndConversionsAreCalled(Device device) => device.MatchesClr(run =>
    {
        Point[] points = Make(N, i => new Point(i * 0.3f, -i));
        var o = new float[N];
        run.For(N, i =>
        {
            points[i] = (points[i] + i) * 0.7f;
            o[i] = points[i][i % 2];
        });
        return (points, o);
    });

    [Theory, EachDevice]
    public void RecordsCopyWithChangesAndDeconstruct(Device device) => device.MatchesClr(run =>
    {
        Point[] points = Make(N, i => new Point(i, i % 4));
        run.For(N, i =>
        {
            (float x, float y) = points[i];
            points[i] = points[i] is { Y: > 1 } ? points[i] with { X = y - x } : default;
        });
        return points;
    });

    [Theory, EachDevice]
    public void RecordsAndTuplesCompareByValue(Device device) => device.MatchesClr(run =>
    {
        Point[] points = Make(N, i => new Point(i % 3, i % 2 == 0 ? 1 : float.NaN));
        var o = new (bool, bool, bool)[N];
        run.For(N, i => o[i] = (points[i] == points[1], (i % 3, i % 2) == (1, 0), (i % 3, 2L).Equals((1, 2L))));
        return o;
    });

    // The new value must be complete before it replaces the one that it is made from.
    [Theory, EachDevice]
    public void AStructMayBeRebuiltFromItself(Device device) => device.MatchesClr(run =>
    {
        Point[] points = Make(2 * N, i => new Point(i, -i));
        run.For(N, i =>
        {
            Point p = points[2 * i], q = points[2 * i + 1];
            for (int k = 0; k < i % 5; k++)
                (p, q) = (new Point(q.Y, p.X), p);
            points[2 * i] = p;
            points[2 * i + 1] = new Point(points[2 * i + 1].Y, points[2 * i + 1].X) + q;
        });
        return points;
    });

    [Theory, EachDevice]
    public void NullablesLiftTheirOperators(Device device) => device.MatchesClr(run =>
    {
        double?[] prices = Make(N, i => i % 3 == 0 ? null : (double?)(i * 0.5));
        int? bonus = 4, none = null;
        var o = new (double?, double, bool, int?)[N];
        run.For(N, i => o[i] = (prices[i] * bonus, prices[i] ?? -1, prices[i] > 20, i % 2 == 0 ? none + 1 : bonus));
        return o;
    });

    [InlineArray(5)]
    private struct Five<T>
    {
        private T _first;
    }

    [Theory, EachDevice]
    public void InlineArraysAreIndexedAndCopiedWhole(Device device) => device.MatchesClr(run =>
    {
        var rows = new Five<short>[N];
        run.For(N, i =>
        {
            Five<short> row = default;
            for (int k = 0; k < 7; k++)
                row[(i + k * k) % 5] += (short)(i * k);
            rows[i] = row;
            rows[i][i % 5] = -1;
        });
        return Make(5 * N, k => rows[k / 5][k % 5]);
    });

    [Theory, EachDevice]
    public void LargeStructsAreChosenPerItem(Device device) => device.MatchesClr(run =>
    {
        static Five<Five<double>> Diagonal(double value)
        {
            Five<Five<double>> matrix = default;
            for (int k = 0; k < 5; k++)
                matrix[k][k] = value + k;
            return matrix;
        }

        Five<Five<double>> captured = Diagonal(100);
        var o = new double[37];
        run.For(o.Length, i =>
        {
            Five<Five<double>> chosen = i % 3 == 0 ? captured : Diagonal(i);
            o[i] = chosen[i % 5][i % 5] + chosen[i % 4][1];
        });
        return o;
    });

    private struct Countdown(int from)
    {
        public int Current { get; private set; } = from + 1;

        public readonly Countdown GetEnumerator() => this;

        public bool MoveNext() => --Current > 0;
    }

    [Theory, EachDevice]
    public void ForeachUsesAStructEnumerator(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i =>
        {
            foreach (int k in new Countdown(i % 9))
                o[i] = o[i] * 3 + k;
        });
        return o;
    });

    private readonly struct Grid(float[] cells, int width)
    {
        public ref float this[int x, int y] => ref cells[y * width + x];
    }

    [Theory, EachDevice]
    public void AStructMayWrapAnArray(Device device) => device.MatchesClr(run =>
    {
        float[] source = Floats(13 * 7, 1, 0, 1), target = new float[13 * 7];
        var captured = new Grid(source, 13);
        run.For(13, 7, (x, y) => new Grid(target, 7)[y, x] = captured[x, y]);
        return target;
    });
}
