namespace Kiln.Stress.Scenarios;

public static class HotReload
{
    private const string Source = """
        using Kiln;

        public class Job
        {
            public int[] Results = new int[3];
            public Item[] Items = { new Item(), new Item(), new Item() };
            // Job's new members

            static int Scale(int i) => 2 * i;
            void Body(int i) => Results[i] = Scale(i);
            void Prepare() { }

            public int[] Launch(Device device)
            {
                Prepare();
                device.For(3, Body);
                return Results;
            }
        }

        public class Item
        {
            public int Old = 1;
            // Item's new members
        }
        """;

    [Scenario("DOTNET_MODIFIABLE_ASSEMBLIES=debug")]
    public static void EachEditTakesEffect(Run run)
    {
        var program = new EditedProgram(Source);
        object job = Activator.CreateInstance(program.Assembly.GetType("Job")!)!;
        var launch = job.GetType().GetMethod("Launch")!.CreateDelegate<Func<Device, int[]>>(job);
        void Expect(params int[] results)
        {
            Assert.Equal(results, launch(run.Device));
            Assert.Equal(results, launch(Device.Debug));
        }

        Expect(0, 2, 4);
        program.Edit("2 * i", "3 * i", "Job.Scale");
        Expect(0, 3, 6);
        program.Edit("= Scale(i)", "= Scale(i) + \"abc\"[i]", "Job.Body");
        Expect(97, 101, 105);
        program.Edit("=> 3 * i;", "=> Added(i); static int Added(int i) => 10 * i;", "Job.Scale", "Job.Added");
        Expect(97, 108, 119);

        program.Edit("// Job's new members", "static int Shared; int Own; int[] Table; int Last;",
            "Job.Shared", "Job.Own", "Job.Table", "Job.Last");
        program.Edit("Prepare() {", "Prepare() { Shared = 100; Own = 20; Table = new[] { 1, 2, 3 };", "Job.Prepare");
        program.Edit("Scale(i) + \"abc\"[i]", "Shared + Own + Table[i]", "Job.Body");
        Expect(121, 122, 123);
        program.Edit("=> Results[i] = Shared + Own + Table[i];", "{ if (i == 2) Last = 42; }", "Job.Body");
        program.Edit("return Results;", "return new[] { Last };", "Job.Launch");
        Expect(42);

        program.Edit("device.For(3, Body);", "int n = 5; device.For(1, i => Last = n + i);", "Job.Launch");
        Expect(5);

        program.Edit("// Item's new members", "public int New; public object Link;", "Item.New", "Item.Link");
        using (run.Device.Keep(job))
        {
            program.Edit("Last = n + i", "Last = n + Items[i].Old", "Job.Launch");
            Expect(6);
        }
        program.Edit("Items[i].Old", "Items[i].New", "Job.Launch");
        string refusal = Assert.Throws<KernelCompileException>(() => launch(run.Device)).Message;
        Assert.Contains("Hot reload has added the field", refusal);
    }
}
