using Kiln.Tests.FSharp;
using Kiln.Tests.Memory;

namespace Kiln.Tests.Groups;

public class FSharpGroupTests
{
    [Theory, EachDevice, DebugDevice]
    public void AClosureCapturesASharedArray(Device device)
    {
        double[] values = [.. Enumerable.Range(0, 3 * 17).Select(i => Math.Sqrt(i * 37 % 23))];
        double[] expected =
            [.. values.Chunk(17).SelectMany(group => group.Reverse().Select(value => value - group.Max()))];
        Cooperating.ReverseAndLevel(device, 17, values);
        Assert.Equal(expected, values);
    }

    [Theory, EachDevice, DebugDevice]
    public void TuplesGiveTwoDimensions(Device device) => Assert.Equal(
        Enumerable.Range(0, 64).Select(i => i % 8 * 8 + i / 8),
        Cooperating.Transpose(device, 8, [.. Enumerable.Range(0, 64)]));
}
