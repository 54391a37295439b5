namespace Kiln.Bench.Reports;

/// <summary>What a launch of one item pays for each small object that its kernel could reach.</summary>
internal static class CaptureCost
{
    /// <summary>Returns whether all results were right.</summary>
    public static bool Print(Device device, Timing timing)
    {
        Markdown.Header($"Objects, {device.Id}", "Array ns", "Shuffled ns", "List ns", "Written ns", "Kept µs");
        bool right = true;
        foreach (int count in timing.Once ? [1000] : (int[])[100_000, 1_000_000])
        {
            Node[] nodes = [.. Enumerable.Range(0, count).Select(i => new Node { Weight = i, Key = i })];
            for (int i = 1; i < count; i++)
                nodes[i - 1].Next = nodes[i];
            Node[] shuffled = [.. nodes];
            new Random(1).Shuffle(shuffled);
            double[] result = [0];

            double inOrder = Seconds(Read(nodes, result), () => result[0] == 0);
            double scattered = Seconds(Read(shuffled, result), () => result[0] == shuffled[0].Weight + shuffled[0].Key);
            double list = Seconds(Follow(nodes[0], result), () => result[0] == 2 + 2);
            double written = Seconds(i => nodes[i].Weight = nodes[i].Key + 0.5, () => nodes[0].Weight == 0.5);
            using KeptGraph kept = device.Keep(nodes);
            double resident = Seconds(Read(nodes, result), () => result[0] == 0.5);
            Markdown.Row($"{count:N0}",
            [
                .. new[] { inOrder, scattered, list, written }.Select(s => Markdown.Number(1e9 * s / count)),
                Markdown.Number(1e6 * resident),
            ]);
        }
        if (!right)
            Console.WriteLine("FAILED: a result is wrong.");
        return right;

        double Seconds(Action<int> body, Func<bool> isRight)
        {
            device.For(1, body);
            double seconds = timing.LeastSeconds(() => device.For(1, body), Timing.OnHost);
            right &= isRight();
            return seconds;
        }
    }

    private static Action<int> Read(Node[] nodes, double[] result) => i => result[i] = nodes[i].Weight + nodes[i].Key;

    private static Action<int> Follow(Node first, double[] result) => i =>
    {
        Node node = first;
        while (node.Key < i + 2)
            node = node.Next!;
        result[i] = node.Weight + node.Key;
    };

    private sealed class Node
    {
        public double Weight;
        public int Key;
        public Node? Next;
    }
}
