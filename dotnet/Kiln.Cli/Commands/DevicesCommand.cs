using System.CommandLine;

namespace Kiln.Cli.Commands;

internal sealed class DevicesCommand : Command
{
    private static readonly string[] GpuKinds = ["cuda", "vulkan", "opencl"];

    public DevicesCommand() : base("devices", "List this machine's devices, and say why a kind is missing.") =>
        SetAction(Run);

    private static void Run(ParseResult command)
    {
        var devices = Device.All.Select(device => new { device.Id, device.Name, device.Capabilities }).ToList();
        var missing = GpuKinds.Select(kind => new { Id = kind, Reason = WhyMissing(kind) })
            .Where(kind => kind.Reason != null).ToList();
        Report.Print(command, new { devices, missing },
        [
            .. devices.Select(device => $"{device.Id,-9} {device.Name}{Size(device.Capabilities)}"),
            .. missing.Select(kind => $"{kind.Id,-9} missing: {kind.Reason}"),
        ]);
    }

    private static string Size(DeviceCapabilities has) => has.MemoryBytes == 0 ? "" :
        $": {Report.Count(has.ComputeUnits, "compute unit")} of {Report.Count(has.Lanes, "lane")}, " +
        $"{has.MemoryBytes / (double)(1 << 30):F1} GiB";

    private static string? WhyMissing(string kind)
    {
        try
        {
            Device.Get(kind);
            return null;
        }
        catch (DeviceException absent)
        {
            return absent.Message.ReplaceLineEndings(" ");
        }
    }
}
