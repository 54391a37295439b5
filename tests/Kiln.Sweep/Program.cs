using Kiln;
using Kiln.Sweep;
using Kiln.Sweep.Accuracy;
using Kiln.Sweep.Library;

Settings settings;
try
{
    settings = args is ["library" or "accuracy", .. var options]
        ? Settings.Parse(options)
        : throw new ArgumentException("The first word must be library or accuracy.");
}
catch (Exception mistake) when (mistake is ArgumentException or DeviceException)
{
    Console.Error.WriteLine($"{mistake.Message}\n\n{Settings.Usage}");
    return 2;
}

Console.WriteLine($"{settings.Device.Id}: {settings.Device.Name}, .NET {Environment.Version}");
(int passed, int failed) = args[0] == "library" ? new LibrarySweep(settings).Run() : ErrorTable.Run(settings);
Console.WriteLine($"{passed} passed, {failed} failed");
return failed == 0 && passed > 0 ? 0 : 1;
