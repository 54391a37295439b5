using Kiln.Tests.Memory;

namespace Kiln.Tests.Algorithms;

public class MergeSortTests
{
    private enum Fault { None, Throws, Random, NeverEqual, Cyclic }

    private record struct Order(int Price, int Id) : IComparable<Order>
    {
        public readonly int CompareTo(Order other) => Price.CompareTo(other.Price);
    }

    private record struct Unordered(int Value);

    private sealed class Descending : IComparer<int>
    {
        public int Compare(int x, int y) => y.CompareTo(x);
    }

    [Theory, EachDevice, DebugDevice]
    public void AComparisonSortsStablyAtEverySize(Device device)
    {
        foreach (int size in Sizes.Of(device, [0, 1, 2, 4, 5, 8, 9, 17, 64, 333], 4096, 4097, 8193, 70_001))
        {
            Order[] orders = Orders(size), expected = [.. orders.OrderBy(order => order.Price)];
            device.Sort(orders, ByPrice(Fault.None));
            Assert.Equal(expected, orders);
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AFaultyComparisonLeavesTheElements(Device device)
    {
        foreach (int size in Sizes.Of(device, [200], 20_000))
        {
            Order[] orders = Orders(size);
            using DeviceArray<Order> array = device.Upload(orders);
            Assert.Equal("No price.", Assert.Throws<FormatException>(() => array.Sort(ByPrice(Fault.Throws))).Message);
            foreach (Fault fault in (Fault[])[Fault.Random, Fault.NeverEqual])
                Assert.Contains(
                    "inconsistent", Assert.Throws<ArgumentException>(() => array.Sort(ByPrice(fault))).Message);
            Assert.Equal(orders, array.ToArray());

            // Neighbours can be in order although the whole has none.
            Assert.True(Record.Exception(() => array.Sort(ByPrice(Fault.Cyclic))) is null or ArgumentException);
            Assert.Equal(orders, array.ToArray().OrderBy(order => order.Id));
        }
    }

    [Theory, EachDevice, DebugDevice]
    public void AComparerSortsPairs(Device device)
    {
        int[] keys = Ints(N, 1, 0, 9);
        byte[] values = Make(N, i => (byte)i), expected = [.. values.OrderByDescending(i => keys[i])];
        device.Sort(keys, values, new Descending());
        Assert.Equal(expected, values);
    }

    [Theory, EachDevice, DebugDevice]
    public void KeysMayBeTuplesOfUsersTypes(Device device)
    {
        Order[] orders = Orders(N);
        using DeviceArray<Order> array = device.Upload(orders);
        array.SortBy(order => (order.Id % 2, order));
        Assert.Equal(orders.OrderBy(order => order.Id % 2).ThenBy(order => order.Price), array.ToArray());
    }

    [Theory, EachDevice, DebugDevice]
    public void AThrowingKeySelectorLeavesTheElements(Device device)
    {
        int[] numbers = [3, 1, 0, 2];
        Assert.Throws<DivideByZeroException>(() => device.SortBy(numbers, number => 6 / number));
        Assert.Equal([3, 1, 0, 2], numbers);
    }

    [Theory, EachDevice]
    public void ATypeWithoutAnOrderIsRefused(Device device) =>
        Assert.Contains(
            "SortBy", Assert.Throws<InvalidOperationException>(() => device.Sort(new Unordered[2])).Message);

    private static Order[] Orders(int count) =>
        [.. Ints(count, count, 0, 40).Select((price, id) => new Order(price, id))];

    private static Comparison<Order> ByPrice(Fault fault) => (a, b) => fault switch
    {
        Fault.Throws when Math.Abs(a.Id - b.Id) > 150 => throw new FormatException("No price."),
        Fault.Random => (a.Id * 7919 + b.Id) * -1640531535,
        Fault.NeverEqual => a.Price <= b.Price ? -1 : 1,
        Fault.Cyclic => (a.Price - b.Price + 121) % 3 - 1,
        _ => a.Price - b.Price,
    };
}
