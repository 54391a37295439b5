namespace Kiln.Bench.Workloads;

internal static class Inference
{
    private const int Features = 8;

    /// <summary>Averages four trees of linked nodes, each up to six levels deep.</summary>
    public static Workload DecisionForest(int count)
    {
        var random = new Random(31);
        Node[] forest = random.Many(4, r => Grow(r, depth: 6));
        float[] samples = random.Floats(count * Features, 0, 1), scores = new float[count];
        return new(count, i =>
        {
            ReadOnlySpan<float> sample = samples.AsSpan(i * Features, Features);
            float sum = 0;
            foreach (Node root in forest)
            {
                Node node = root;
                while (node is { Low: { } low, High: { } high })
                    node = sample[node.Feature] < node.Value ? low : high;
                sum += node.Value;
            }
            scores[i] = sum / forest.Length;
        }, scores);
    }

    /// <summary>A network of 8, 16 and 1 neurons, with its activations on the stack.</summary>
    public static Workload Perceptron(int count)
    {
        const int Hidden = 16;
        var random = new Random(32);
        Layer first = new(random, Features, Hidden), last = new(random, Hidden, 1);
        float[] samples = random.Floats(count * Features, -1, 1), scores = new float[count];
        return new(count, i =>
        {
            Span<float> hidden = stackalloc float[Hidden];
            for (int neuron = 0; neuron < hidden.Length; neuron++)
                hidden[neuron] = MathF.Max(0, first.Sum(neuron, samples.AsSpan(i * Features, Features)));
            scores[i] = 1 / (1 + MathF.Exp(-last.Sum(0, hidden)));
        }, scores)
        { Tolerance = 1e-5 };
    }

    private static Node Grow(Random random, int depth) => depth == 0 || (depth < 4 && random.Next(6) == 0)
        ? new(0, random.NextSingle(), null, null)
        : new(random.Next(Features), random.Between(0.2f, 0.8f), Grow(random, depth - 1), Grow(random, depth - 1));

    /// <summary>The value is a threshold, or in a leaf the score.</summary>
    private sealed record Node(int Feature, float Value, Node? Low, Node? High);

    private sealed class Layer(Random random, int inputs, int outputs)
    {
        private readonly float[] weights = random.Floats(inputs * outputs, -1, 1);
        private readonly float[] biases = random.Floats(outputs, -1, 1);

        public float Sum(int neuron, ReadOnlySpan<float> input)
        {
            float sum = biases[neuron];
            for (int k = 0; k < input.Length; k++)
                sum += weights[neuron * input.Length + k] * input[k];
            return sum;
        }
    }
}
