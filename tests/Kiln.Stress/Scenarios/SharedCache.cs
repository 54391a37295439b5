namespace Kiln.Stress.Scenarios;

public static class SharedCache
{
    /// <summary>Less than any entry takes.</summary>
    private const int PartOfAnEntry = 600;

    [Scenario]
    public static void ProcessesAreKilledWhileTheyFillIt(Run run)
    {
        using var cache = new TemporaryFolder();
        string setting = $"KILN_CACHE={cache.Path}";
        using (var child = new Child(DieInTheMiddleOfAWrite, run with { Device = Device.Cpu }, setting))
            child.Expect(128 + Host.FileSizeSignal);
        Assert.Contains(cache.Files, file => new FileInfo(file).Length == PartOfAnEntry);

        Threads.Run(run.Size(3, 4), thread =>
        {
            for (int round = 0; round < run.Size(1, run.IsCpu ? 10 : 3); round++)
            {
                using var child = new Child(CompileOnAndOn, run, setting);
                for (int line = 0; line <= thread + 2 * round; line++)
                    Assert.True(child.ReadLine() != null, "A child has failed.");
                Thread.Sleep(Random.Shared.Next(20));
                child.Kill();
                child.Expect(Child.Killed);
            }
        });
        using var survivor = new Child(CompileSome, run, setting);
        survivor.Expect();
    }

    [Scenario(CpuOnly = true)]
    public static void AFullDiskCostsOnlyTime(Run run)
    {
        using var cache = new TemporaryFolder();
        using var child = new Child(CompileWithNoRoom, run, $"KILN_CACHE={cache.Path}");
        child.Expect();
        Assert.DoesNotContain(cache.Files, file => new FileInfo(file).Length == PartOfAnEntry);
    }

    [Scenario(CpuOnly = true)]
    public static void TheFolderMayBeDeletedAtAnyTime(Run run)
    {
        using var parent = new TemporaryFolder();
        string cache = Path.Combine(parent.Path, "cache");
        using var child = new Child(CompileOnAndOn, run, $"KILN_CACHE={cache}");
        for (int kernel = 0; kernel < run.Size(5, 100); kernel++)
        {
            Assert.True(child.ReadLine() != null, "The child has failed.");
            if (Directory.Exists(cache))
                Directory.Move(cache, $"{cache}{kernel}");
        }
        child.Kill();
        child.Expect(Child.Killed);
    }

    private static void CompileOnAndOn(Run run)
    {
        for (int number = 0; ; number++)
        {
            Numbered.Launch(run.Device, number);
            Console.WriteLine(number);
        }
    }

    private static void CompileSome(Run run)
    {
        for (int number = 0; number < run.Size(4, run.IsCpu ? 30 : 10); number++)
            Numbered.Launch(run.Device, number);
    }

    private static void DieInTheMiddleOfAWrite(Run run)
    {
        Host.Limit(Host.Resource.CoreSize, 0);
        Host.SurviveOversizeWrites(false);
        Host.Limit(Host.Resource.FileSize, PartOfAnEntry);
        Numbered.Launch(run.Device, 0);
    }

    private static void CompileWithNoRoom(Run run)
    {
        Host.SurviveOversizeWrites(true);
        Host.Limit(Host.Resource.FileSize, PartOfAnEntry);
        CompileSome(run);
    }
}
