namespace Kiln.Tests.Tuning;

public class CooperativeMatrixTests
{
    private const int Elements = MatrixTile.Size * MatrixTile.Depth;

    /// <summary>
    /// Both factors lie in one array of the launch's size, the left one with its rows in either order.
    /// </summary>
    private static Action<Group2D> Product(Half[] factors, float[] sums, bool backwards) => g =>
    {
        SharedArray<Half> shared = g.SharedUninitialized<Half>(factors.Length);
        for (int i = g.FlatLocalIndex; i < factors.Length; i += MatrixTile.Size)
            shared[i] = factors[i];
        g.Barrier();
        MatrixTile tile = default;
        tile.MultiplyAdd(shared, backwards ? Elements - 16 : 0, backwards ? -16 : 16, shared, Elements, 32);
        tile.ForEach((row, column, sum) => sums[(backwards ? 31 - row : row) * 32 + column] = sum);
    };

    // The left factor is subnormal, and all sums are exact.
    private static string Multiply(Device device, (int, int) groupSize)
    {
        int[] whole = Ints(2 * Elements, 7, -99, 100);
        Half[] factors = [.. whole.Select((x, i) => (Half)(i < Elements ? x * (float)Half.Epsilon : x))];
        float[] expected = Make(32 * 32, i => (float)Half.Epsilon
            * Enumerable.Range(0, 16).Sum(k => whole[i / 32 * 16 + k] * whole[Elements + k * 32 + i % 32]));
        foreach (bool backwards in new[] { false, true })
        {
            var sums = new float[32 * 32];
            device.Launch((1, 1), groupSize, Product(factors, sums, backwards));
            Assert.Equal(expected, sums);
        }
        string code = device.Inspect(groupSize, Product(factors, expected, false)).Code;
        return code.Contains("coopMatMulAdd") ? "cooperative" : "plain";
    }

    private static string MultiplyOn(string id) => Multiply(Device.Get(id), (32, 1));

    private static bool IsLavapipe(Device device) =>
        device.Id.StartsWith("vulkan", StringComparison.Ordinal) && device.Name.Contains("llvmpipe");

    private static void RequireLavapipe(Device device) =>
        Assert.SkipUnless(IsLavapipe(device), "Only lavapipe is known to have cooperative matrices.");

    [Theory, EachDevice]
    public void SubnormalFactorsAndBackwardRowsAreMultiplied(Device device)
    {
        string form = Multiply(device, (32, 1));
        if (IsLavapipe(device))
            Assert.Equal("cooperative", form);
    }

    [Theory, EachDevice]
    public void AGroupThatIsNarrowerThanASubgroupMultipliesInPlainCode(Device device)
    {
        RequireLavapipe(device);
        Assert.Equal("plain", Multiply(device, (4, 8)));
    }

    [Theory, EachDevice]
    public void ADeviceWithoutThemMultipliesInPlainCode(Device device)
    {
        RequireLavapipe(device);
        Assert.Equal("plain", ChildProcess.Run(MultiplyOn, device.Id, ("KILN_SHADER_WITHOUT", "matrices")));
    }
}
