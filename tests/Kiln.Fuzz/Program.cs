using Kiln;
using Kiln.Fuzz;

if (args is [.., Worker.Option, var device])
{
    Worker.Serve(Device.Get(device));
    return 0;
}

if (args is ["--help"])
{
    Console.WriteLine(Settings.Usage);
    return 0;
}

Settings settings;
try
{
    settings = Settings.Parse(args);
}
catch (Exception mistake) when (mistake is ArgumentException or DeviceException)
{
    Console.Error.WriteLine($"{mistake.Message}\n\n{Settings.Usage}");
    return 2;
}

if (settings.PrintFile is { } file)
{
    File.WriteAllLines(file, settings.Kernels.Select(kernel => $"{kernel}"));
    return 0;
}

using var campaign = new Campaign(settings);
return campaign.Run() ? 0 : 1;
