namespace Kiln.Bench.Blocks;

/// <summary>A kernel with shared memory and barriers, beside a plain <c>For</c> that gives the same bits.</summary>
internal abstract class GroupRow<T> : Row where T : unmanaged
{
    public override void Run(Heat heat)
    {
        T[] data = Input(heat.Size);
        T[] expected = new T[OutputLength(data.Length)];
        DeviceArray<T> input = heat.Own(heat.Device.Upload(data));
        Entry Enter(Action<Device, DeviceArray<T>, DeviceArray<T>> kernel)
        {
            DeviceArray<T> output = heat.Own(heat.Device.Allocate<T>(expected.Length));
            return new(() => kernel(heat.Device, input, output), () => output.ToArray().SequenceEqual(expected));
        }

        Reference(data, expected);
        heat.Kiln(() => Enter(WithGroups));
        heat.Peer("Kiln's For", () => Enter(WithFor));
    }

    protected static int Side(int cells) => (int)Math.Sqrt(cells);

    protected abstract T[] Input(int size);

    protected virtual int OutputLength(int inputLength) => inputLength;

    protected abstract void Reference(T[] input, T[] output);

    protected abstract void WithGroups(Device device, DeviceArray<T> input, DeviceArray<T> output);

    protected abstract void WithFor(Device device, DeviceArray<T> input, DeviceArray<T> output);
}

/// <summary>The square of a matrix, in the textbook's tiles of 32 by 32 with one item for each element.</summary>
internal sealed class TiledProduct : GroupRow<float>
{
    private const int Tile = 32;

    public override int CheckSize => 35 * 35;

    public override int[] Sizes(bool onGpu) => [1024 * 1024, 600 * 600, 32 * 32];

    protected override float[] Input(int size) => [.. Enumerable.Range(0, size).Select(i => (float)(i % 13 - 6))];

    protected override void Reference(float[] input, float[] output)
    {
        int n = Side(input.Length);
        Parallel.For(0, n, row =>
        {
            for (int k = 0; k < n; k++)
                Workloads.Vectors.AddScaled(output.AsSpan(row * n, n), input.AsSpan(k * n, n), input[row * n + k]);
        });
    }

    protected override void WithGroups(Device device, DeviceArray<float> input, DeviceArray<float> output)
    {
        int n = Side(input.Length), tiles = (n + Tile - 1) / Tile;
        device.Launch((tiles, tiles), (Tile, Tile), g =>
        {
            SharedArray<float> left = g.Shared<float>(Tile * Tile), right = g.Shared<float>(Tile * Tile);
            var ((x, y), (column, row)) = (g.LocalIndex, g.GlobalIndex);
            float sum = 0;
            for (int start = 0; start < n; start += Tile)
            {
                left[y * Tile + x] = row < n && start + x < n ? input[row * n + start + x] : 0;
                right[y * Tile + x] = column < n && start + y < n ? input[(start + y) * n + column] : 0;
                g.Barrier();
                for (int k = 0; k < Tile; k++)
                    sum += left[y * Tile + k] * right[k * Tile + x];
                g.Barrier();
            }
            if (row < n && column < n)
                output[row * n + column] = sum;
        });
    }

    protected override void WithFor(Device device, DeviceArray<float> input, DeviceArray<float> output)
    {
        int n = Side(input.Length);
        device.For(n, n, (column, row) =>
        {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += input[row * n + k] * input[k * n + column];
            output[row * n + column] = sum;
        });
    }
}

/// <summary>The sum of each cell's 5 by 5 neighbours, clamped at the edges, from a tile with a halo.</summary>
internal sealed class TiledStencil : GroupRow<float>
{
    private const int Radius = 2, Width = 64, Height = 16, Pitch = Width + 2 * Radius, Rows = Height + 2 * Radius;

    public override int CheckSize => 70 * 70;

    protected override float[] Input(int size) =>
        [.. Enumerable.Range(0, Side(size) * Side(size)).Select(i => (float)(i % 251))];

    protected override void Reference(float[] input, float[] output)
    {
        int n = Side(input.Length);
        Parallel.For(0, input.Length, cell =>
        {
            for (int dy = -Radius; dy <= Radius; dy++)
            {
                for (int dx = -Radius; dx <= Radius; dx++)
                    output[cell] += input[Clamp(cell / n + dy, n) * n + Clamp(cell % n + dx, n)];
            }
        });
    }

    protected override void WithGroups(Device device, DeviceArray<float> input, DeviceArray<float> output)
    {
        int n = Side(input.Length);
        device.Launch(((n + Width - 1) / Width, (n + Height - 1) / Height), (Width, Height), g =>
        {
            var tile = g.SharedUninitialized<float>(Pitch * Rows);
            var ((x, y), (column, row)) = (g.LocalIndex, g.GlobalIndex);
            int left = g.Index.X * Width - Radius, top = g.Index.Y * Height - Radius;
            for (int j = y; j < Rows; j += Height)
            {
                for (int i = x; i < Pitch; i += Width)
                    tile[j * Pitch + i] = input[Clamp(top + j, n) * n + Clamp(left + i, n)];
            }
            g.Barrier();
            float sum = 0;
            for (int dy = 0; dy <= 2 * Radius; dy++)
            {
                for (int dx = 0; dx <= 2 * Radius; dx++)
                    sum += tile[(y + dy) * Pitch + x + dx];
            }
            if (row < n && column < n)
                output[row * n + column] = sum;
        });
    }

    protected override void WithFor(Device device, DeviceArray<float> input, DeviceArray<float> output)
    {
        int n = Side(input.Length);
        device.For(n, n, (column, row) =>
        {
            float sum = 0;
            for (int dy = -Radius; dy <= Radius; dy++)
            {
                for (int dx = -Radius; dx <= Radius; dx++)
                    sum += input[Clamp(row + dy, n) * n + Clamp(column + dx, n)];
            }
            output[row * n + column] = sum;
        });
    }

    private static int Clamp(int index, int length) => Math.Min(Math.Max(index, 0), length - 1);
}

/// <summary>The sum of each 256 integers, by halving in shared memory with a barrier at each step.</summary>
internal class TreeSums : GroupRow<int>
{
    protected const int Block = 256;

    protected override int[] Input(int size) => [.. Enumerable.Range(0, size).Select(i => i % 1001 - 500)];

    protected override int OutputLength(int inputLength) => (inputLength + Block - 1) / Block;

    protected override void Reference(int[] input, int[] output)
    {
        for (int i = 0; i < input.Length; i++)
            output[i / Block] += input[i];
    }

    protected override void WithGroups(Device device, DeviceArray<int> input, DeviceArray<int> output) =>
        device.Launch(output.Length, Block, g =>
        {
            var sums = g.SharedUninitialized<int>(Block);
            sums[g.LocalIndex] = g.GlobalIndex < input.Length ? input[g.GlobalIndex] : 0;
            for (int half = Block / 2; half > 0; half /= 2)
            {
                g.Barrier();
                if (g.LocalIndex < half)
                    sums[g.LocalIndex] += sums[g.LocalIndex + half];
            }
            if (g.LocalIndex == 0)
                output[g.Index] = sums[0];
        });

    protected override void WithFor(Device device, DeviceArray<int> input, DeviceArray<int> output) =>
        device.For(output.Length, block =>
        {
            int sum = 0, end = Math.Min(block * Block + Block, input.Length);
            for (int i = block * Block; i < end; i++)
                sum += input[i];
            output[block] = sum;
        });
}

/// <summary>The same sums by <see cref="Group.Reduce"/>.</summary>
internal sealed class GroupSums : TreeSums
{
    protected override void WithGroups(Device device, DeviceArray<int> input, DeviceArray<int> output) =>
        device.Launch(output.Length, Block, g =>
        {
            int sum = g.Reduce(g.GlobalIndex < input.Length ? input[g.GlobalIndex] : 0, (a, b) => a + b);
            if (g.LocalIndex == 0)
                output[g.Index] = sum;
        });
}
