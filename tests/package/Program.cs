using System.Diagnostics;
using System.Reflection.PortableExecutable;
using Kiln;

if (args is ["race"])
{
    int[] sums = [1, 1, 1, 1];
    try
    {
        Device.Default.For(3, i => sums[i + 1] += sums[i]);
    }
    catch (KernelVerifyException race)
    {
        Console.WriteLine($"{race.Variable}[{race.Index}]: {race.Expected} or {race.Actual}");
    }
    Console.WriteLine(Device.ForTarget("cuda").Inspect(i => sums[i] = sums[sums[i]]).Remarks[0].Kind);
    return;
}

// A transcendental function makes the kernel need the vector math library as well.
var results = new double[10_000];
try
{
    Device.Default.For(results.Length, i => results[i] = Math.Sin(i));
}
catch (PlatformNotSupportedException)
{
    Console.WriteLine(nameof(PlatformNotSupportedException));
    return;
}
bool right = results.Index().All(result => Math.Abs(result.Item - Math.Sin(result.Index)) < 1e-15);
Console.WriteLine(right ? "results are right" : "results are wrong");

using var assembly = new PEReader(File.OpenRead(typeof(Device).Assembly.Location));
Console.WriteLine($"precompiled: {assembly.PEHeaders.CorHeader.ManagedNativeHeaderDirectory.Size > 0}");

var foreign = Process.GetCurrentProcess().Modules.Cast<ProcessModule>().Select(module => module.FileName)
    .Where(path => (path.Contains("LLVM") || path.Contains("sleef")) && !path.StartsWith(AppContext.BaseDirectory));
Console.WriteLine($"from the system: {string.Join(' ', foreign)}");
