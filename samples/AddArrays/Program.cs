// Adds two arrays: the smallest Kiln program. KILN_DEVICE picks the device.
using System.Collections.Concurrent;
using Kiln;

var arguments = new Arguments(args, "AddArrays [LENGTH]");
int length = arguments.Number("LENGTH", 100_000, max: 200_000_000);
arguments.End();

var random = new Random(1);
float[] a = [.. Enumerable.Range(0, length).Select(_ => random.NextSingle())];
float[] b = [.. Enumerable.Range(0, length).Select(_ => random.NextSingle())];
float[] sum = new float[length], expected = new float[length];

Device device = Device.Default;
Report.Compare($"Adding two arrays of {length:N0} floats on {device.Name}",
    // In ranges, because a delegate call for each element would cost more than the addition.
    dotnet: () => Parallel.ForEach(Partitioner.Create(0, length), range =>
    {
        for (int i = range.Item1; i < range.Item2; i++)
            expected[i] = a[i] + b[i];
    }),
    kiln: () => device.For(length, i => sum[i] = a[i] + b[i]));

return Report.Check(sum.SequenceEqual(expected), "the sums are identical");
