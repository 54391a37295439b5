namespace Kiln.Tests.Refusals;

/// <summary>What needs objects, a heap or a call stack on the device.</summary>
public class ObjectRefusalTests
{
    private readonly int[] _output = new int[N];

    private class Shape
    {
        public Shape? Next;

        public int Size { get; init; }

        public virtual int Corners() => 0;
    }

    private sealed class Square : Shape
    {
        public override int Corners() => 4;
    }

    [Theory, EachDevice]
    public void ArraysOfReferencesAreRefused(Device device)
    {
        Shape[] shapes = Make(N, i => new Shape { Size = i });
        int[][] rows = Make(N, i => new int[i]);
        (int Id, string Name)[] named = Make(N, i => (i, $"{i}"));
        device.Refuses(i => _output[i] = shapes[i].Size);
        device.Refuses(i => _output[i] = rows[i].Length);
        device.Refuses(i => named[i] = named[0]);
    }

    [Theory, EachDevice]
    public void AWalkAlongLinksIsRefused(Device device)
    {
        var head = new Shape { Next = new Shape() };
        device.Refuses(i => { for (Shape? at = head; at != null; at = at.Next) _output[i]++; });
    }

    [Theory, EachDevice]
    public void StoringAReferenceIsRefused(Device device)
    {
        int[] chosen = [], other = [1];
        device.Refuses(i => { if (i == 0) chosen = other; });
        Assert.Empty(chosen);
    }

    [Theory, EachDevice]
    public void VirtualAndDelegateCallsAreRefused(Device device)
    {
        Shape shape = new Square();
        IReadOnlyList<int> list = _output;
        Func<int, int> twice = x => 2 * x;
        device.Refuses(i => _output[i] = shape.Corners());
        device.Refuses(i => _output[i] = list.Count);
        device.Refuses(i => _output[i] = twice(i));
    }

    [Theory, EachDevice]
    public void AllocationIsRefused(Device device)
    {
        device.Refuses(i => _output[i] = (new int[i + 1])[i / 2]);
        device.Refuses(i => _output[i] = new Shape { Size = i }.Size);
        device.Refuses(i => _output[i] = $"row {i}".Length);
    }

    private static readonly Source RecursionLine = Source.Here(below: 1);
    private static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    [Theory, EachDevice]
    public void RecursionIsRefused(Device device) =>
        Assert.Contains(nameof(Fibonacci), device.Refuses(RecursionLine, i => _output[i] = Fibonacci(i % 9)));

    private static int Nest<T>(int depth) => depth == 0 ? 0 : 1 + Nest<(T, T)>(depth - 1);

    [Theory, EachDevice]
    public void RecursionThroughEverLargerTypesIsRefused(Device device) =>
        device.Refuses(i => _output[i] = Nest<byte>(i));

    [Theory, EachDevice]
    public void ExceptionFiltersAreRefused(Device device) =>
        device.Refuses(i => { try { _output[i] = 1 / i; } catch (Exception) when (i == 0) { } });

    [Theory, EachDevice]
    public void ReadingACaughtExceptionIsRefused(Device device) =>
        device.Refuses(i => { try { _output[i] = 1 / i; } catch (Exception e) { _output[i] = e.HResult; } });
}
