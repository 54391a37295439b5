using System.Diagnostics;
using System.Reflection;
using Kiln;

const string Usage = """
    usage: Kiln.Stress [--full] DEVICE [SCENARIO...]

    Runs each scenario, or those whose names contain one of the given words, in a process of its own.
    """;

if (args is [Child.Switch, .. var request])
    return Child.Serve(request);

bool isFull = args is ["--full", ..];
if (args[(isFull ? 1 : 0)..] is not [var device, .. var words] || device.StartsWith('-'))
{
    Console.Error.WriteLine(Usage);
    return 2;
}

var run = new Run(Device.Get(device), isFull);
(int passed, int failed) = (0, 0);
foreach (MethodInfo method in typeof(Run).Assembly.GetTypes().OrderBy(type => type.Name)
    .SelectMany(t => t.GetMethods()))
{
    string name = $"{method.DeclaringType!.Name}.{method.Name}";
    if (method.GetCustomAttribute<ScenarioAttribute>() is not { } scenario || !scenario.Suits(run) ||
        (words.Length > 0 && !words.Any(name.Contains)))
        continue;

    var watch = Stopwatch.StartNew();
    using var child = new Child(method, run, scenario.Environment);
    (int status, string output) = child.Wait();
    string verdict = status switch { 0 => "ok", Child.Skipped => "[SKIP]", _ => $"FAILED with {status}" };
    Console.WriteLine($"{name}: {verdict}, {watch.Elapsed.TotalSeconds:F1} s");
    foreach (string line in output.Split('\n', StringSplitOptions.RemoveEmptyEntries))
        Console.WriteLine($"    {line}");
    passed += status == 0 ? 1 : 0;
    failed += status is 0 or Child.Skipped ? 0 : 1;
}
Console.WriteLine($"{passed} passed, {failed} failed");
return failed == 0 && passed > 0 ? 0 : 1;
