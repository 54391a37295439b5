using System.Diagnostics;
using System.Reflection.PortableExecutable;
using Kiln;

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
