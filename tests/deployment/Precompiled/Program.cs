using Kiln;
using Precompiled;

Device device = Device.Default;
float[] x = [.. Enumerable.Range(0, 1000).Select(i => (float)i)], y = new float[x.Length];
device.For(x.Length, new Saxpy(2, x, y));
Console.WriteLine($"saxpy: {y.Sum()}");
if (args is ["first"]) // For bench/startup.sh.
    return;

device.For(y.Length, new Saxpy(2, y, y));
device.With(new KernelOptions { Math = MathMode.Fast }).For(y.Length, new Saxpy(-6, x, y));
Console.WriteLine($"in place, then fast: {y.Max()}");

Console.WriteLine($"generic and queued: {string.Join(' ', Scaled(3L, [1, 2, 3]))}");

Settings.Offset = 4000;
var table = new Table(new Settings(), new long[3, 4]);
device.For(4, 3, table);
Console.WriteLine($"statics: {table.Cells[2, 3]}");

var measured = new Measured[2];
device.For(2, new Areas([(new Square(3), 2), (new Pair(new Square(1), new Square(2)), 10)], measured));
Console.WriteLine($"objects: {measured[0]} {measured[1]}");

int[] totals = new int[2];
device.Launch(2, 64, new Sums([.. Enumerable.Range(0, 128)], totals));
Console.WriteLine($"groups: {totals[0]} {totals[1]}");

Fails(() => device.For(3, new Limits("stock", [1, 2, 300])));
Fails(() => device.For(1, new Limits("stock", [-1])));
Fails(() => device.For(2, new Saxpy(2, x, new float[1])));
Fails(() => device.For(1, new Areas([(new FromFile(), 1)], measured)));
Fails(() => device.With(new KernelOptions { BoundsChecks = false }).For(1, new Saxpy(2, x, y)));
#if WITH_LAMBDA
Fails(() => device.For(1, i => y[i] = 1));
#endif

T[] Scaled<T>(T factor, T[] values) where T : unmanaged, System.Numerics.INumber<T>
{
    using DeviceArray<T> resident = device.Upload<T>(values);
    using (DeviceStream stream = device.CreateStream())
        stream.For(values.Length, new Scale<T>(factor, resident));
    return resident.ToArray();
}

static void Fails(Action launch)
{
    try
    {
        launch();
        Console.WriteLine("no exception");
    }
    catch (Exception thrown)
    {
        string? line =
            thrown.StackTrace!.Split('\n').FirstOrDefault(frame => frame.Contains("Kernels.cs"))?.Split('/')[^1];
        Console.WriteLine(
            $"{thrown.GetType().Name} [{thrown.Data["Kiln.Index"]}, {line}]: {thrown.Message.Split('\n')[0]}");
    }
}
