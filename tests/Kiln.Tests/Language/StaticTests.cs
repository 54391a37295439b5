namespace Kiln.Tests.Language;

public class StaticTests
{
    private static readonly uint[] CrcTable = Make(256, entry =>
        Enumerable.Range(0, 8).Aggregate((uint)entry, (crc, _) => crc >> 1 ^ (crc & 1) * 0xEDB88320));

    [Theory, EachDevice]
    public void StaticTablesAreRead(Device device) => device.MatchesClr(run =>
    {
        var o = new uint[N];
        run.For(N, i =>
        {
            uint crc = ~0u;
            for (int k = 0; k <= i % 9; k++)
                crc = CrcTable[(byte)(crc ^ i ^ k)] ^ crc >> 8;
            o[i] = ~crc;
        });
        return o;
    });

    private static class Globals
    {
        public static readonly int[] Table = new int[3];
        public static int[] Output = [];
        public static (byte Shift, double Scale) Transform;
        public static long Found;

        public static int Bias { get; set; }

        public static void Step(int i) => Output[i] += (int)((i << Transform.Shift) * Transform.Scale) + Table[i % 3];
    }

    [Theory, EachDevice]
    public void ChangedStaticsAreSeenByTheNextLaunch(Device device) => device.MatchesClr(run => Make(3, round =>
    {
        (Globals.Output, Globals.Transform, Globals.Bias) = (new int[N], ((byte)round, round + 0.5), -round);
        Array.Fill(Globals.Table, round * 100);
        run.For(N, Globals.Step);
        run.For(N, static i => Globals.Output[i] += Globals.Bias);
        return Globals.Output;
    }));

    [Theory, EachDevice]
    public void WritesToStaticsAreVisibleAfterTheLaunch(Device device) => device.MatchesClr(run =>
    {
        (Globals.Found, Globals.Transform) = (0, (1, 2));
        run.For(N, i =>
        {
            if (i == 77)
                (Globals.Found, Globals.Transform.Scale) = (i * 3L, 0.25);
        });
        return (Globals.Found, Globals.Transform);
    });

    private static class Configured
    {
        public static readonly int[] Digits;

        // Nothing that a kernel could run itself.
        static Configured() => Digits = [.. Path.GetFileName("/data/31415").Select(digit => digit - '0')];
    }

    private static class Derived
    {
        public static readonly int Total = Configured.Digits.Sum();
    }

    [Theory, EachDevice]
    public void PendingStaticConstructorsRunOnTheHost(Device device) => device.MatchesClr(run =>
    {
        var o = new int[N];
        run.For(N, i => o[i] = Derived.Total * Configured.Digits[i % 5]);
        return o;
    });

    private static class Registry
    {
        public static int Registered;
    }

    private static class Plugin
    {
        static Plugin() => Registry.Registered += 42;

        public static int Twice(int x) => 2 * x;
    }

    [Theory, EachDevice]
    public void CallingAMethodRunsTheStaticConstructorOfItsClass(Device device) => device.MatchesClr(run =>
    {
        var o = new int[5];
        run.For(o.Length, i => o[i] = Plugin.Twice(i) + Registry.Registered);
        return o;
    });

    private static class Broken
    {
        public static readonly int Value;

        static Broken() => Value = int.Parse("forty-two");
    }

    [Theory, EachDevice]
    public void AFailingStaticConstructorFailsTheLaunch(Device device)
    {
        var o = new int[N];
        for (int attempt = 0; attempt < 2; attempt++)
        {
            var thrown = Assert.Throws<TypeInitializationException>(() => device.For(N, i => o[i] = Broken.Value));
            Assert.IsType<FormatException>(thrown.InnerException);
        }
        device.IsUsable();
    }
}
