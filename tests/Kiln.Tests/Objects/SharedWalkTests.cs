namespace Kiln.Tests.Objects;

/// <summary>Items that walk one tree in one way share a stack on the CPU. Those that do not must not.</summary>
public class SharedWalkTests
{
    private static readonly Formula Tree = new Larger(
        new Difference(new Variable(3), new Larger(new Variable(-1), new Variable(2))),
        new Difference(new Variable(5), new Variable(7)));

    [Theory, EachDevice]
    public void AFormulaIsEvaluatedByAllItemsOrOnlyBySome(Device device) => device.MapsLikeClr(i =>
    {
        float total = Tree.At(i - 20);
        for (int k = 0; k < i % 4; k++)
            total += (i + k) % 3 == 0 ? Tree.At(total) : 1;
        return total;
    });

    [Theory, EachDevice]
    public void AnItemThatMissesAStoreKeepsItsOwnValue(Device device)
    {
        int[] places = [2, 5, 2, 7];
        device.MapsLikeClr(i =>
        {
            Span<int> byAll = stackalloc int[8], bySome = stackalloc int[8], forLong = stackalloc int[8];
            foreach (int place in places)
            {
                byAll[place]++;
                if (i % place == 0)
                    bySome[place] = place;
            }
            for (int k = 0; k < i % 5; k++)
                forLong[places[0]] = k;
            return (byAll[places[2]], bySome[places[1]], forLong[places[2]]);
        });
    }

    private abstract class Formula
    {
        public abstract float At(float x);
    }

    private sealed class Variable(float factor) : Formula
    {
        public override float At(float x) => factor * x;
    }

    private sealed class Difference(Formula left, Formula right) : Formula
    {
        public override float At(float x) => left.At(x + 1) - right.At(x);
    }

    private sealed class Larger(Formula left, Formula right) : Formula
    {
        public override float At(float x) => Math.Max(left.At(x), right.At(x));
    }
}
