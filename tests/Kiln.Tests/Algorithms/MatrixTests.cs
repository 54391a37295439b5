using System.Numerics;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class MatrixTests
{
    /// <summary>Shortest paths: its zero is not <c>default</c>, so padding with zeroed memory would show.</summary>
    private readonly record struct Distance(int Miles) :
        IAdditionOperators<Distance, Distance, Distance>, IMultiplyOperators<Distance, Distance, Distance>,
        IAdditiveIdentity<Distance, Distance>
    {
        public static Distance AdditiveIdentity => new(1 << 29);

        public static Distance operator +(Distance a, Distance b) => new(Math.Min(a.Miles, b.Miles));

        public static Distance operator *(Distance a, Distance b) => new(a.Miles + b.Miles);
    }

    [Theory, EachDevice, DebugDevice]
    public void FloatProductsSumInTheOrderOfAPlainLoop(Device device)
    {
        foreach ((int rows, int depth, int columns) in Sizes.Of(device,
            [(0, 3, 2), (2, 0, 3), (1, 1, 1), (6, 8, 64), (7, 17, 65), (129, 7, 3)],
            (13, 1025, 17), (129, 40, 127), (1500, 9, 1540)))
        {
            AssertMultiplies(
                device, Floats(rows * depth, 1, -1, 1), Floats(depth * columns, 2, -1, 1), rows, depth, columns,
                float.MultiplyAddEstimate, thenAdds: rows < 65 && columns < 65);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void ProductsAreGeneric(Device device)
    {
        AssertMultiplies(
            device, Doubles(5 * 9, 1, -1, 1), Doubles(9 * 33, 2, -1, 1), 5, 9, 33, double.MultiplyAddEstimate);
        Distance[] roads = [.. Ints(19 * 19, 3, 1, 99).Select(miles => new Distance(miles))];
        AssertMultiplies(device, roads, roads, 19, 19, 19, (a, b, sum) => sum + a * b);
        Complex[] waves = Make(9, i => new Complex(i, 1.0 / (i + 1)));
        AssertMultiplies(device, waves, waves, 3, 3, 3, (a, b, sum) => sum + a * b);
    }

    [Theory, EachDevice, DebugDevice]
    public void AMatrixTimesAVector(Device device)
    {
        foreach ((int width, int height) in Sizes.Of(
            device, [(0, 2), (2, 0), (1, 1), (127, 33), (128, 2), (161, 3)], (20_001, 5)))
        {
            int[] a = Ints(width * height, 1), x = Ints(width, 2);
            using DeviceArray2D<int> matrix = device.Upload(a, width, height);
            using DeviceArray<int> vector = device.Upload(x), product = matrix.Multiply(vector);
            Assert.Equal(Make(height, y => (int)Enumerable.Range(0, width).Sum(k => (long)(a[y * width + k] * x[k]))),
                product.ToArray());
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void TransposingSwapsTheIndices(Device device)
    {
        foreach ((int width, int height) in Sizes.Of(device, [(0, 3), (1, 1), (16, 64), (17, 65), (33, 2)], (300, 515)))
        {
            Check(Ints(width * height, 1));
            Check(Make(width * height, i => new Vector3(i, -i, 1)));

            void Check<T>(T[] elements) where T : unmanaged
            {
                using DeviceArray2D<T> matrix = device.Upload(elements, width, height), result = matrix.Transpose();
                Assert.Equal((height, width), (result.Width, result.Height));
                Assert.Equal(Make(elements.Length, i => elements[i % height * width + i / height]), result.ToArray());
            }
        }
    }

    [Theory, EachDevice]
    public void BadOperandsAreRefusedUntouched(Device device)
    {
        float[] elements = Floats(4, 1, 1, 2);
        using DeviceArray2D<float> square = device.Upload(elements, 2, 2), other = device.Allocate<float>(2, 2),
            wide = device.Allocate<float>(3, 2), foreign = Device.Debug.Allocate<float>(2, 2);
        Refused("3 columns", () => wide.Multiply(square));
        Refused("Width 3 and Height 2", () => other.Multiply(wide, square));
        Refused("Width 2 and Height 3", () => wide.Transpose(square));
        Refused("vector has 2", () => wide.Multiply(square.Row(0)));
        Refused("result has 4", () => other.Multiply(other.Row(0), square.Flatten()));
        Refused("overlaps 'left'", () => square.Multiply(other, square));
        Refused("overlaps 'right'", () => other.MultiplyAdd(square, square));
        Refused("overlaps 'matrix'", () => square.Transpose(square));
        Refused("overlaps 'vector'", () => other.Multiply(square.Row(1), square.Flatten().Slice(1, 2)));
        Refused("debug", () => other.Multiply(foreign, square));
        Assert.Equal(elements, square.ToArray());

        static void Refused(string words, Action call) =>
            Assert.Contains(words, Assert.Throws<ArgumentException>(call).Message);
    }

    private static void AssertMultiplies<T>(
        Device device, T[] a, T[] b, int rows, int depth, int columns, Func<T, T, T, T> multiplyAdd,
        bool thenAdds = false)
        where T : unmanaged, IAdditionOperators<T, T, T>, IMultiplyOperators<T, T, T>, IAdditiveIdentity<T, T>
    {
        using DeviceArray2D<T> left = device.Upload(a, depth, rows), right = device.Upload(b, columns, depth);
        using DeviceArray2D<T> result = left.Multiply(right);
        T[] expected = Make(rows * columns, _ => T.AdditiveIdentity);
        AssertAdded();
        if (!thenAdds)
            return;
        left.MultiplyAdd(right, result);
        AssertAdded();

        void AssertAdded()
        {
            for (int i = 0; i < expected.Length; i++)
            {
                for (int k = 0; k < depth; k++)
                    expected[i] = multiplyAdd(a[i / columns * depth + k], b[k * columns + i % columns], expected[i]);
            }
            Assert.True(
                expected.SequenceEqual(result.ToArray()), $"The product of {rows} x {depth} x {columns} is wrong.");
        }
    }
}
