namespace Kiln.Tests.Cuda;

public class PrivateArrayTests
{
    [Fact]
    public void AnArrayThatConstantLoopsIndexStaysInRegisters()
    {
        float[] a = new float[N], o = new float[N];
        string ptx = Device.ForTarget("cuda").Inspect(i =>
        {
            Span<float> sums = stackalloc float[48];
            foreach (float x in a)
            {
                for (int j = 0; j < sums.Length; j++)
                    sums[j] = ((sums[j] * x + j) * x + i) * (x - j) / (sums[j] + x) + MathF.Sqrt(sums[j] - x * j);
            }
            foreach (float sum in sums)
                o[i] += sum;
        }).Code;
        Assert.DoesNotContain(".local", ptx);
    }
}
