namespace Kiln.Bench.Workloads;

/// <summary>Each item works on a row of its own. There are fewer items, as each has more data.</summary>
internal static class Rows
{
    /// <summary>The cosine between a query and embeddings of 96 dimensions.</summary>
    public static Workload Similarity(int count)
    {
        int rows = count / 10, dimensions = 96;
        var random = new Random(50);
        float[] embeddings = random.Floats(rows * dimensions, -1, 1), query = random.Floats(dimensions, -1, 1);
        var scores = new float[rows];
        return new(rows, row =>
        {
            float dot = 0, norm = 0;
            for (int d = 0; d < dimensions; d++)
            {
                float value = embeddings[row * dimensions + d];
                dot += value * query[d];
                norm += value * value;
            }
            scores[row] = dot / MathF.Sqrt(norm);
        }, scores);
    }

    /// <summary>Turns rows of 40 scores into probabilities.</summary>
    public static Workload Softmax(int count)
    {
        int rows = count / 10, classes = 40;
        float[] scores = new Random(51).Floats(rows * classes, -5, 5), probabilities = new float[rows * classes];
        return new(rows, row =>
        {
            ReadOnlySpan<float> input = scores.AsSpan(row * classes, classes);
            Span<float> output = probabilities.AsSpan(row * classes, classes);
            float greatest = float.MinValue, total = 0;
            foreach (float score in input)
                greatest = MathF.Max(greatest, score);
            for (int k = 0; k < input.Length; k++)
                total += output[k] = MathF.Exp(input[k] - greatest);
            for (int k = 0; k < output.Length; k++)
                output[k] /= total;
        }, probabilities)
        { Tolerance = 1e-5 };
    }

    /// <summary>Scales the rows of a picture, each by a gain of its own, in a loop along the row.</summary>
    public static Workload RowGain(int count)
    {
        int width = count > 1000 ? 2000 : 100, height = count / width;
        var random = new Random(52);
        float[] image = random.Floats(count, 0, 1), gains = random.Floats(height, 0.5f, 2), scaled = new float[count];
        return new(height, y =>
        {
            for (int x = 0; x < width; x++)
                scaled[y * width + x] = MathF.Sqrt(image[y * width + x]) * gains[y];
        }, scaled);
    }
}
