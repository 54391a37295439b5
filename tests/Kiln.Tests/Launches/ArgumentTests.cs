namespace Kiln.Tests.Launches;

public class ArgumentTests
{
    public static IEnumerable<TheoryDataRow<Device>> EachDeviceAndDebug =>
        EachDeviceAttribute.Devices.Union([Device.Debug])
            .Select(device => new TheoryDataRow<Device>(device) { Label = device.Id });

    [Theory, MemberData(nameof(EachDeviceAndDebug), DisableDiscoveryEnumeration = true)]
    public void ANullBodyIsRejected(Device device)
    {
        Assert.Throws<ArgumentNullException>("body", () => device.For(1, (Action<int>)null!));
        Assert.Throws<ArgumentNullException>("body", () => device.For(0, (Action<int>)null!));
        Assert.Throws<ArgumentNullException>("body", () => device.For(1L, null!));
        Assert.Throws<ArgumentNullException>("body", () => device.For(1, 1, null!));
        Assert.Throws<ArgumentNullException>("body", () => device.For(1, 1, 1, null!));
    }

    [Theory, MemberData(nameof(EachDeviceAndDebug), DisableDiscoveryEnumeration = true)]
    public void ANegativeExtentIsRejected(Device device)
    {
        Assert.Throws<ArgumentOutOfRangeException>("count", () => device.For(-1, _ => { }));
        Assert.Throws<ArgumentOutOfRangeException>("count", () => device.For(long.MinValue, _ => { }));
        Assert.Throws<ArgumentOutOfRangeException>("width", () => device.For(-1, -1, (_, _) => { }));
        Assert.Throws<ArgumentOutOfRangeException>("height", () => device.For(0, -1, (_, _) => { }));
        Assert.Throws<ArgumentOutOfRangeException>("depth", () => device.For(1, 1, -1, (_, _, _) => { }));
    }

    [Theory, MemberData(nameof(EachDeviceAndDebug), DisableDiscoveryEnumeration = true)]
    public void MoreItemsThanALongCountsAreRejected(Device device) => Assert.ThrowsAny<ArgumentException>(() =>
        device.For(int.MaxValue, int.MaxValue, int.MaxValue, (_, _, _) => throw new InvalidOperationException()));

    [Theory, MemberData(nameof(EachDeviceAndDebug), DisableDiscoveryEnumeration = true)]
    public void AnEmptyLaunchDoesNothing(Device device)
    {
        bool ran = false;
        device.For(0, _ => ran = true);
        device.For(0L, _ => ran = true);
        device.For(int.MaxValue, 0, (_, _) => ran = true);
        device.For(int.MaxValue, int.MaxValue, 0, (_, _, _) => ran = true);
        Assert.False(ran);
    }
}
