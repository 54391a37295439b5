namespace Kiln.Tests.Launches;

/// <summary>The kernel cache on disk, as successive processes see it.</summary>
public sealed class CacheTests : IDisposable
{
    private const string Expected = "7 10 13 16 19";

    private readonly TemporaryFolder _cache = new();

    public void Dispose() => _cache.Dispose();

    private static string RunKernel(string deviceId)
    {
        var o = new int[5];
        int offset = 7;
        Device.Get(deviceId).For(o.Length, i => o[i] = Math.Clamp(3 * i + offset, offset, 100));
        return string.Join(' ', o);
    }

    private static void RunChild(Device device, string cache) =>
        Assert.Equal(Expected, ChildProcess.Run(RunKernel, device.Id, ("KILN_CACHE", cache)));

    [Theory, EachDevice]
    public void ASecondProcessFindsTheEntryOfTheFirst(Device device)
    {
        RunChild(device, _cache.Path);
        string[] entries = _cache.Files;
        Assert.NotEmpty(entries);
        RunChild(device, _cache.Path);
        Assert.Equal(entries, _cache.Files);
    }

    [Theory, EachDevice]
    public void ADamagedEntryIsReplaced(Device device)
    {
        RunChild(device, _cache.Path);
        Func<byte[], byte[]>[] damages =
        [
            _ => [],
            bytes => bytes[..(bytes.Length / 2)],
            bytes => [.. bytes.Select((value, at) => at == bytes.Length / 2 ? (byte)~value : value)],
        ];
        foreach (Func<byte[], byte[]> damage in damages)
        {
            string entry = _cache.Files.MaxBy(file => new FileInfo(file).Length)!;
            byte[] damaged = damage(File.ReadAllBytes(entry));
            File.WriteAllBytes(entry, damaged);
            RunChild(device, _cache.Path);
            Assert.NotEqual(damaged, File.ReadAllBytes(entry));
        }
    }

    [Theory, EachDevice]
    public void AFolderThatCannotBeWrittenCostsOnlyTime(Device device)
    {
        // Permissions do not stop the superuser, but a file in the place of a folder does.
        string file = Path.Combine(_cache.Path, "file");
        File.WriteAllText(file, "");
        RunChild(device, Path.Combine(file, "cache"));

        DirectoryInfo readOnly = Directory.CreateDirectory(Path.Combine(_cache.Path, "read-only"));
        readOnly.Attributes |= FileAttributes.ReadOnly;
        RunChild(device, readOnly.FullName);
    }

    [Theory, EachDevice]
    public void TheCacheIsInTheUsersHomeUnlessItIsOff(Device device)
    {
        // NVIDIA's driver keeps a cache of its own there.
        string[] EntriesAfterRun(string? setting)
        {
            Assert.Equal(Expected, ChildProcess.Run(RunKernel, device.Id,
                ("KILN_CACHE", setting), ("HOME", _cache.Path), ("XDG_CACHE_HOME", null), ("CUDA_CACHE_DISABLE", "1")));
            return _cache.Files;
        }

        Assert.Empty(EntriesAfterRun("off"));
        Assert.False(Directory.Exists("off"));
        Assert.NotEmpty(EntriesAfterRun(null));
    }

    [Theory, EachDevice]
    public void ProcessesMayFillTheCacheAtTheSameTime(Device device)
    {
        Parallel.For(0, 3, _ => RunChild(device, _cache.Path));
        string[] entries = _cache.Files;
        RunChild(device, _cache.Path);
        Assert.Equal(entries, _cache.Files);
    }

    private static int Callee() => 0x5EED1E55;

    private static string RunCaller(string deviceId)
    {
        var o = new int[1];
        Device.Get(deviceId).For(1, i => o[i] = Callee());
        return $"{o[0]}";
    }

    /// <summary>Like hot reload, this changes a method's code and leaves the module's id as it was.</summary>
    private static string RunCallerWithEditedCallee(string deviceId) => AssemblyCopy.Of(RunCaller, image =>
        BitConverter.GetBytes(42).CopyTo(image, image.AsSpan().IndexOf(BitConverter.GetBytes(Callee()))))(deviceId);

    [Theory, EachDevice]
    public void AnEditedCalleeIsCompiledAgain(Device device)
    {
        Assert.Equal($"{Callee()}", ChildProcess.Run(RunCaller, device.Id, ("KILN_CACHE", _cache.Path)));
        Assert.Equal("42", ChildProcess.Run(RunCallerWithEditedCallee, device.Id, ("KILN_CACHE", _cache.Path)));
    }

    private static class Settings
    {
        public static readonly int Factor = int.Parse(Environment.GetEnvironmentVariable("KILN_TEST_FACTOR")!);
    }

    private static string RunWithFactor(string deviceId)
    {
        var o = new int[3];
        Device.Get(deviceId).For(o.Length, i => o[i] = i * Settings.Factor);
        return string.Join(' ', o);
    }

    [Theory, EachDevice]
    public void AReadOnlyStaticMayDifferBetweenProcesses(Device device)
    {
        string Run(string factor) =>
            ChildProcess.Run(RunWithFactor, device.Id, ("KILN_CACHE", _cache.Path), ("KILN_TEST_FACTOR", factor));

        Assert.Equal(("0 2 4", "0 5 10"), (Run("2"), Run("5")));
    }

    private static string DescribeFault(string deviceId)
    {
        var a = new int[5];
        Exception thrown = Record.Exception(() => Device.Get(deviceId).For(9, i => a[i % 5] = Math.Clamp(1, i, 7)))!;
        return $"{thrown.GetType()}: {thrown.Message}{thrown.StackTrace}";
    }

    [Theory, EachDevice]
    public void ACachedKernelThrowsAsAFreshOneDoes(Device device)
    {
        string fresh = ChildProcess.Run(DescribeFault, device.Id, ("KILN_CACHE", _cache.Path));
        Assert.StartsWith("System.ArgumentException: '8' cannot be greater than 7.", fresh);
        Assert.Equal(fresh, ChildProcess.Run(DescribeFault, device.Id, ("KILN_CACHE", _cache.Path)));
    }

    [Theory, EachDevice]
    public void ADumpHasTheIrAndTheFinalCodeEvenOfACachedKernel(Device device)
    {
        using var dump = new TemporaryFolder();
        RunChild(device, _cache.Path);
        ChildProcess.Run(RunKernel, device.Id, ("KILN_CACHE", _cache.Path), ("KILN_DUMP", dump.Path));
        string?[] kinds = Array.ConvertAll(dump.Files, Path.GetExtension);
        Assert.Contains(".ll", kinds);
        string code = device.Id.Split(':')[0] switch
        {
            "cuda" => ".ptx",
            "vulkan" => ".comp",
            "opencl" => ".cl",
            _ => ".s",
        };
        Assert.Contains(code, kinds);
    }
}
