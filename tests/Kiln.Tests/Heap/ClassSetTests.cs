namespace Kiln.Tests.Heap;

/// <summary>One body that is launched with different classes.</summary>
public sealed class ClassSetTests
{
    private interface IStep
    {
        int Apply(int x);
    }

    [Theory, EachDevice]
    public void OneBodyRunsManyLambdasInTurn(Device device)
    {
        int offset = 3;
        Func<int, int> inner = x => x * x;
        Func<int, int>[] functions = [x => x + 1, x => x - offset, x => inner(x) + 1, Math.Abs];
        for (int round = 0; round < 3; round++)
        {
            foreach (Func<int, int> function in functions)
                Assert.Equal(Make(N, function), Map(device, function));
            Assert.Throws<KernelCompileException>(() => Map(device, _ => Console.Read()));
            inner = round == 0 ? x => -x : x => x * x;
        }
    }

    [Theory, EachDevice]
    public void AClassThatALaunchDoesNotReachCannotRefuseIt(Device device)
    {
        // Each compiles alone. Code for both would have to be able to call the function that is only held.
        IStep[] delegating = [new Calling(x => x + 1), new Doubling()];
        IStep[] holding = [new Holding(_ => Console.Read()), new Doubling()];
        foreach (IStep[] steps in (IStep[][])[delegating, holding, delegating, holding])
        {
            var results = new int[N];
            device.For(N, i => results[i] = steps[i % 2].Apply(i));
            Assert.Equal(Make(N, i => steps[i % 2].Apply(i)), results);
        }
    }

    [Theory, EachDevice]
    public void CapturedObjectsHaveTheirOwnHashCodes(Device device)
    {
        Node[] nodes = Node.Row(N);
        Node single = new(0);
        var codes = new (int, int)[N];
        device.For(N, i =>
        {
            codes[i] = (nodes[i].GetHashCode(), single.GetHashCode());
            nodes[i].Next = nodes[N - 1 - i];
        });
        Assert.Equal(Make(N, i => (nodes[i].GetHashCode(), single.GetHashCode())), codes);
        Assert.Equal(Enumerable.Reverse(nodes), nodes.Select(node => node.Next));
    }

    [Theory, EachDevice]
    public void ANewObjectHasAHashCodeOnlyIfItIsDropped(Device device)
    {
        device.MapsLikeClr(i =>
        {
            Node first = new(i), second = new(i);
            return new HashSet<Node> { first, second, i % 2 == 0 ? first : new Node(0) }.Count;
        });

        var nodes = new Node[N];
        Assert.Contains("hash code", device.Refuses(i => nodes[i].Value = (nodes[i] = new Node(i)).GetHashCode()));
    }

    private static int[] Map(Device device, Func<int, int> function)
    {
        var results = new int[N];
        device.For(N, i => results[i] = function(i));
        return results;
    }

    private sealed class Doubling : IStep
    {
        public int Apply(int x) => 2 * x;
    }

    private abstract class WithFunction(Func<int, int>? function)
    {
        protected readonly Func<int, int>? function = function;
    }

    private sealed class Calling(Func<int, int> called) : WithFunction(called), IStep
    {
        public int Apply(int x) => function!(x);
    }

    private sealed class Holding(Func<int, int> held) : WithFunction(held), IStep
    {
        public int Apply(int x) => x;
    }
}
