namespace Kiln.Tests.Objects;

/// <summary>Objects and arrays that live no longer than their item.</summary>
public class AllocationTests
{
    private sealed class Vector(double x, double y)
    {
        public double X { get; set; } = x;

        public double Y { get; set; } = y;

        public static Vector operator +(Vector a, Vector b) => new(a.X + b.X, a.Y + b.Y);

        public static Vector operator *(Vector a, double scale) => new(a.X * scale, a.Y * scale);
    }

    [Theory, EachDevice]
    public void TemporariesOfClassOperatorsAreMade(Device device) => device.MapsLikeClr(i =>
    {
        Vector position = new(0, i), velocity = new(1, 2), gravity = new(0, -9.81);
        for (int step = 0; step < i % 6; step++)
            (position, velocity) = (position + velocity * 0.1, velocity + gravity * 0.1);
        return (position.X, position.Y);
    });

    // One place in the code, but two objects alive at once.
    [Theory, EachDevice]
    public void AnObjectOfTheLastTripIsNotOverwritten(Device device) => device.MapsLikeClr(i =>
    {
        Vector? previous = null;
        double sum = 0;
        for (int k = 0; k < i % 5; k++)
        {
            var current = new Vector(k, i);
            sum = sum * 2 + (previous?.X ?? -1) + (previous == current ? 1000 : 0);
            previous = current;
        }
        return sum;
    });

    [Theory, EachDevice]
    public void AVariableHoldsANewObjectOrACapturedOne(Device device) => device.MatchesClr(run =>
    {
        Vector[] captured = Make(Few, i => new Vector(i, 0));
        var o = new double[Few];
        run.For(Few, i =>
        {
            Vector fresh = new(1, 1), chosen = i % 3 == 0 ? captured[i] : fresh;
            chosen.X += 10;
            o[i] = fresh.X;
        });
        return (captured, o);
    });

    [Theory, EachDevice]
    public void ReusedMemoryIsZeroed(Device device) => device.MatchesClr(run =>
    {
        var o = new long[10 * N];
        run.For(o.Length, i =>
        {
            var words = new long[1 + i % 7];
            foreach (ref long word in words.AsSpan())
                (o[i], word) = (o[i] + word + 1, -1);
            o[i] += words[i % words.Length];
        });
        return o;
    });

    [Theory, EachDevice]
    public void ArraysAreInitialisedAndOfAnyShape(Device device) => device.MapsLikeClr(i =>
    {
        int[] primes = [2, 3, 5, 7, 11, 13];
        double[,] identity = { { 1, 0 }, { 0, 1 } };
        var table = new short[1 + i % 3, 2 + i % 2];
        byte[][] triangle = [[1], [1, 1], [1, 2, (byte)i]];
        bool[] none = [];
        primes[i % 6]++;
        table[i % 3, 1] = 9;
        return (primes[i % 4], identity[i % 2, 1], table[0, 1] + table.Length, triangle[i % 3][^1], none.Length);
    });

    [Theory, EachDevice]
    public void ArraysAreClonedSlicedAndResized(Device device)
    {
        int[] captured = Ints(8, 1, 0, 99);
        device.MapsLikeClr(i =>
        {
            int[] clone = (int[])captured.Clone(), slice = captured[(i % 3)..^(i % 4)];
            int[] joined = [.. slice, i, .. clone];
            clone[0] = -1;
            Array.Resize(ref slice, i % 9);
            return (captured[0], slice, joined, captured.AsSpan(1, i % 5).ToArray());
        });
    }

    private sealed class Tree(int key)
    {
        private Tree? _left, _right;

        public int Height => 1 + Math.Max(_left?.Height ?? 0, _right?.Height ?? 0);

        public void Insert(int value)
        {
            ref Tree? branch = ref value < key ? ref _left : ref _right;
            if (branch is null)
                branch = new Tree(value);
            else
                branch.Insert(value);
        }
    }

    [Theory, EachDevice]
    public void EachItemBuildsATree(Device device)
    {
        int[] keys = Ints(Few + 12, 2, 0, 99);
        device.MapsLikeClr(i =>
        {
            var root = new Tree(50);
            foreach (int key in keys.AsSpan(i, i % 12))
                root.Insert(key);
            return root.Height;
        });
    }

    private sealed class Counter
    {
        public int Value = 5;

        public Counter Copy() => (Counter)MemberwiseClone();
    }

    [Theory, EachDevice]
    public void ObjectsAreMadeThroughTheNewConstraint(Device device) => device.MapsLikeClr(i =>
    {
        static T Create<T>() where T : new() => new();

        Counter first = Create<Counter>(), second = Create<Counter>();
        first.Value += i;
        return (first.Value, second.Value);
    });

    [Theory, EachDevice]
    public void MemberwiseCloneCopiesACapturedObject(Device device)
    {
        var original = new Counter { Value = 7 };
        device.MapsLikeClr(i => (original.Copy().Value += i, original.Value));
    }

    [Theory, EachDevice]
    public void AnonymousTypesAndReferenceTuplesCompareByValue(Device device) => device.MapsLikeClr(i =>
    {
        var row = new { Parity = i % 2, Third = i % 3 * 0.5 };
        return (row.Equals(new { Parity = 1, Third = 0.5 }), (row with { Parity = 7 }).Parity,
            Tuple.Create(i, 'x').Item1);
    });

    [Theory, EachDevice]
    public void ANegativeLengthThrows(Device device)
    {
        var o = new int[Few];
        device.ThrowsLikeClr<OverflowException>(run => run.For(Few, i => o[i] = new int[30 - i].Length));
    }

    [Theory, EachDevice]
    public void TheArenaIsReusedOnceAnItemEnds(Device device)
    {
        device.RequireHardware();
        var o = new int[2_000_000];
        device.For(o.Length, i =>
        {
            var scratch = new int[300 + i % 7];
            scratch[i % 300] = i;
            o[i] = scratch[o[i] + i % 300];
        });
        Assert.True(o.SequenceEqual(Enumerable.Range(0, o.Length)));
    }

    [Theory, EachDevice]
    public void AFullArenaNamesTheOptionThatRaisesTheLimit(Device device)
    {
        var o = new long[Few];
        foreach (int length in (int[])[1 << 28, int.MaxValue - 100])
        {
            var thrown = Assert.ThrowsAny<OutOfMemoryException>(() => device.For(Few, i =>
            {
                var huge = new long[i == 9 ? length : 2];
                huge[i % 2] = i;
                o[i] = huge[o[i] & 1];
            }));
            Assert.Contains("HeapLimit", thrown.Message);
        }
        device.IsUsable();
    }
}
