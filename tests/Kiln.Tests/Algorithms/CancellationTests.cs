using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class CancellationTests
{
    [Theory, EachDevice, DebugDevice]
    public void AlgorithmsObeyTheirDevicesToken(Device device)
    {
        Device cancelled = device.With(device.Options with { CancellationToken = new(canceled: true) });
        using DeviceArray2D<float> matrix = cancelled.Allocate<float>(8, 8), result = cancelled.Allocate<float>(8, 8);
        using DeviceArray2D<Half> halves = cancelled.Allocate<Half>(8, 8);
        using DeviceArray<float> vector = cancelled.Allocate<float>(8);
        using SparseMatrix<float> sparse = cancelled.UploadSparse<float>([0, 1], [7], [1], width: 8);
        Action[] algorithms =
        [
            () => matrix.Multiply(matrix, result),
            () => halves.Multiply(halves, result),
            () => matrix.Multiply(vector),
            () => sparse.Multiply(vector),
            () => matrix.Transpose(result),
            () => result.FillNormal(seed: 1),
            () => vector.Histogram(bins: 2, _ => 0),
            () => vector.Sort(),
            () => vector.Sort((a, b) => b.CompareTo(a)),
        ];
        Assert.All(algorithms, algorithm => Assert.Throws<OperationCanceledException>(algorithm));
    }

    [Theory, EachDevice, DebugDevice]
    public void AProductTellsItsProgress(Device device)
    {
        var progress = new Latest();
        Device watched = device.With(device.Options with { Progress = progress });
        using DeviceArray2D<float> matrix = watched.Upload<float>([1, 2, 3, 4], 2, 2);
        using DeviceArray2D<float> square = matrix.Multiply(matrix);
        Assert.Equal([7, 10, 15, 22], square.Flatten().ToArray());
        Assert.Equal(1, progress.Share);
    }

    private sealed class Latest : IProgress<double>
    {
        public double Share { get; private set; }

        public void Report(double value) => Share = value;
    }
}
