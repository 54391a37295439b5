using System.Numerics;

namespace Kiln.Tests.Programs;

/// <summary>Small whole programs, in which the features meet.</summary>
public class ProgramTests
{
    [Theory, EachDevice]
    public void Mandelbrot(Device device) => device.MatchesClr(run =>
    {
        int width = 21, height = 9;
        var o = new byte[width * height];
        run.For(width, height, (column, row) =>
        {
            float cx = column * 3f / width - 2.1f, cy = row * 2.4f / height - 1.2f, x = 0, y = 0;
            int steps = 0;
            for (; steps < 60 && x * x + y * y <= 4; steps++)
                (x, y) = (x * x - y * y + cx, 2 * x * y + cy);
            o[row * width + column] = (byte)steps;
        });
        return o;
    });

    [Theory, EachDevice]
    public void GameOfLifeOnATorus(Device device) => device.MatchesClr(run =>
    {
        const int Width = 19, Height = 7;
        bool[] cells = Array.ConvertAll(Ints(Width * Height, 1, 0, 3), k => k == 0), next = new bool[Width * Height];
        for (int generation = 0; generation < 3; generation++, (cells, next) = (next, cells))
        {
            run.For(Width, Height, (x, y) =>
            {
                int alive = 0;
                for (int dy = -1; dy <= 1; dy++)
                {
                    for (int dx = -1; dx <= 1; dx++)
                        alive += cells[(y + dy + Height) % Height * Width + (x + dx + Width) % Width] ? 1 : 0;
                }
                next[y * Width + x] = alive == 3 || alive == 4 && cells[y * Width + x];
            });
        }
        return cells;
    });

    [Theory, EachDevice]
    public void BlurWithClampedEdges(Device device) => device.MatchesClr(run =>
    {
        int width = 75, height = 4, radius = 2;
        byte[] image = Bytes(width * height, 2), blurred = new byte[width * height];
        float[] weights = Floats(25, 3, 0, 0.09);
        run.For(width, height, (x, y) =>
        {
            float sum = 0;
            for (int dy = -radius; dy <= radius; dy++)
            {
                for (int dx = -radius; dx <= radius; dx++)
                {
                    int at = Math.Clamp(y + dy, 0, height - 1) * width + Math.Clamp(x + dx, 0, width - 1);
                    sum += image[at] * weights[(dy + radius) * (2 * radius + 1) + dx + radius];
                }
            }
            blurred[y * width + x] = (byte)Math.Min(sum + 0.5f, 255);
        });
        return blurred;
    });

    [Theory, EachDevice]
    public void SparseMatrixTimesVector(Device device) => device.MatchesClr(run =>
    {
        int[] lengths = Ints(N, 4, 0, 9), starts = Make(N + 1, row => lengths[..row].Sum());
        int[] columns = Ints(starts[N], 5, 0, N);
        double[] values = Doubles(starts[N], 6, -1, 1), x = Doubles(N, 7, -1, 1), y = new double[N];
        run.For(N, row =>
        {
            for (int k = starts[row]; k < starts[row + 1]; k++)
                y[row] += values[k] * x[columns[k]];
        });
        return y;
    });

    [Theory, EachDevice]
    public void BitonicSort(Device device) => device.MatchesClr(run =>
    {
        int[] keys = Ints(64, 8);
        for (int size = 2; size <= keys.Length; size *= 2)
        {
            for (int gap = size / 2; gap > 0; gap /= 2)
            {
                run.For(keys.Length, i =>
                {
                    int partner = i ^ gap;
                    if (partner > i && keys[i] > keys[partner] == ((i & size) == 0))
                        (keys[i], keys[partner]) = (keys[partner], keys[i]);
                });
            }
        }
        return keys;
    });

    [Theory, EachDevice]
    public void EditDistance(Device device) => device.MatchesClr(run =>
    {
        string text = "the kiln fires the clay and the glaze runs into glass", word = "glaze";
        var o = new int[text.Length];
        run.For(o.Length, i =>
        {
            Span<int> above = stackalloc int[8], row = stackalloc int[8];
            for (int k = 0; k <= word.Length; k++)
                above[k] = k;
            foreach (char letter in text.AsSpan(i, Math.Min(6, text.Length - i)))
            {
                row[0] = above[0] + 1;
                for (int k = 1; k <= word.Length; k++)
                {
                    int replace = above[k - 1] + (letter == word[k - 1] ? 0 : 1);
                    row[k] = Math.Min(Math.Min(above[k], row[k - 1]) + 1, replace);
                }
                Span<int> spare = above;
                above = row;
                row = spare;
            }
            o[i] = above[word.Length];
        });
        return o;
    });

    private readonly record struct Box(float Low, float High, int Left, int Right);

    [Theory, EachDevice]
    public void TreeSearchWithAnExplicitStack(Device device) => device.MatchesClr(run =>
    {
        float[] centres = Floats(31, 9, 20, 120);
        Box[] tree = Make(31, k => new Box(centres[k] - 60, centres[k] + 60, k < 15 ? 2 * k + 1 : -1, 2 * k + 2));
        var hits = new uint[N];
        run.For(N, i =>
        {
            Span<int> pending = stackalloc int[8];
            for (int depth = 1; depth > 0;)
            {
                int node = pending[--depth];
                ref readonly Box box = ref tree[node];
                if (i < box.Low || i > box.High) continue;
                if (box.Left < 0) hits[i] |= 1u << node;
                else (pending[depth++], pending[depth++]) = (box.Right, box.Left);
            }
        });
        return hits;
    });

    private struct Pcg(ulong seed)
    {
        private ulong _state = seed * 0x9E3779B97F4A7C15;

        public float Next()
        {
            _state = _state * 6364136223846793005 + 1442695040888963407;
            uint bits = BitOperations.RotateRight((uint)((_state >> 18 ^ _state) >> 27), (int)(_state >> 59));
            return (bits >> 8) / 16777216f;
        }
    }

    [Theory, EachDevice]
    public void RandomWalksWithRejectionSampling(Device device) => device.MatchesClr(run =>
    {
        var ends = new Vector2[37];
        run.For(ends.Length, i =>
        {
            var random = new Pcg((ulong)i);
            for (int step = 0; step < 9 && ends[i].LengthSquared() < 3; step++)
            {
                Vector2 move;
                do
                    move = new Vector2(random.Next(), random.Next()) * 2 - Vector2.One;
                while (move.LengthSquared() > 1);
                ends[i] += move;
            }
        });
        return ends;
    });

    [Theory, EachDevice]
    public void GravityBetweenAllPairs(Device device) => device.MatchesClr(run =>
    {
        float[] parts = Floats(4 * 37, 10, 0.1, 9);
        (Vector3 At, float Mass)[] bodies = Make(37, k => (new Vector3(parts.AsSpan(4 * k)), parts[4 * k + 3]));
        var pulls = new Vector3[bodies.Length];
        run.For(bodies.Length, i =>
        {
            foreach ((Vector3 at, float mass) in bodies)
            {
                Vector3 offset = at - bodies[i].At;
                float squared = offset.LengthSquared() + 0.01f;
                pulls[i] += offset * (mass / (squared * MathF.Sqrt(squared)));
            }
        });
        return pulls;
    });

    [Theory, EachDevice]
    public void HashSetWithOpenAddressing(Device device) => device.MatchesClr(run =>
    {
        int[] keys = Ints(N, 11, 1, 90), slots = new int[128];
        run.For(N, i =>
        {
            int slot = (int)((uint)keys[i] * 2654435761 >> 27);
            while (Interlocked.CompareExchange(ref slots[slot], keys[i], 0) is var found and not 0 && found != keys[i])
                slot = (slot + 1) % slots.Length;
        });
        return slots.Order().ToArray();
    });
}
