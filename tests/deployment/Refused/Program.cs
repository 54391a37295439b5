using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln;

// The check must report each line that says "refused", and no other. It must run none of this program.
internal static class Program
{
    private static readonly int[] Table = Ran();

    private static void Main() => Ran();

    [ModuleInitializer]
    internal static void Initialize() => Ran();

    public static void Refusals(Device device, int[] results, double[] values, object text)
    {
        object gate = new();
        double sum = 0;
        device.For(8, i => results[i] = File.ReadAllText("fixings.csv").Length); // refused
        device.For(8, i =>
        {
            lock (gate) results[i % 4]++; // refused
        });
        device.For(8, 8, (x, y) => Thread.Sleep(x)); // refused
        device.For(8L, i => results[i] = NativeAbs(-1)); // refused
        device.For(8, i => results[i] = (int)text.GetType().GetProperty("Length")!.GetValue(text)!); // refused
        device.For(8, i => sum += values[i]); // refused
    }

    public static async Task OtherWaysToLaunch(Device device, int[] results, int size)
    {
        Action<int> held = i => Console.WriteLine(i); // refused
        await Task.Yield();
        for (int round = 0; round < 3; round++)
            device.For(8, held);
        device.For(8, Prints);
        device.CreateStream().For(8, new Deletes());
        device.Launch(2, size, group => Console.Beep()); // refused
        device.Range(8).Select(i => Environment.TickCount + i).Sum(); // refused
        (size > 0 ? device : Device.Debug).For(8, i => Console.Clear()); // refused
        Generic<long>(device);
    }

    public static void Accepted(Device device, int[] results, Func<int, int> unknown, IComparable<int> other, int size)
    {
        device.For(8, i => results[i] = Table[i] + unknown(i) + other.CompareTo(i));
        device.For(8, i => results[i] = (int)MathNet.Numerics.SpecialFunctions.Erf(i));
        device.For(8, i => results[i] = i < 8 ? i : throw new InvalidOperationException($"Item {i} is {DateTime.Now}"));
        device.Launch(
            2, size, group => results[group.Index] = group.Reduce(group.Shared<int>(size)[0], (a, b) => a + b));
        device.Launch(2, 32, group =>
        {
            SharedArray<Half> staged = group.Shared<Half>(512);
            default(MatrixTile).MultiplyAdd((row, k) => staged[row * 16 + k], (k, _) => (Half)group.LocalIndex);
        });
        Device.Debug.For(8, i => Console.WriteLine(i));

        Action<int> reused = i => Console.WriteLine(i);
        reused(0);
        reused = i => results[i] = i;
        device.For(8, reused);
    }

    public static void OnTheBestDevice(int[] results) => (Device.Gpu ?? Device.Cpu).For(8, i => results[i] = i);

    private static void Generic<T>(Device device) => device.For(8, i =>
    {
        if (typeof(T) == typeof(int))
            Console.WriteLine(i);
        else
            GC.Collect(); // refused
    });

    private static void Prints(int index) => Console.Write(index); // refused

    private static int[] Ran()
    {
        File.WriteAllText(Environment.GetEnvironmentVariable("RAN_MARKER")!, "");
        return [];
    }

    [DllImport("libc", EntryPoint = "abs")]
    private static extern int NativeAbs(int value);

    private readonly struct Deletes : IKernel
    {
        public void Execute(int index) => File.Delete("x"); // refused
    }
}
