using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Kiln.Bench.Contenders;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Reports;

/// <summary>Times workloads of one size under several contenders, of which Kiln is the first.</summary>
internal sealed class Race(IEnumerable<Contender> contenders, Size size, Timing timing)
{
    private readonly IGrouping<string, Contender>[] teams = [.. contenders.GroupBy(contender => contender.Name)];

    public string[] Names => [.. teams.Select(team => team.Key)];

    public Size Size => size;

    public List<string> Failures { get; } = [];

    /// <summary>Seconds for each name: null if it cannot run the workload, and NaN if its result is wrong.</summary>
    public double?[] Run(string name, Func<Size, Workload> create)
    {
        Workload workload = create(size);
        Array[] expected;
        using (ISession reference = new ParallelContender().Open(workload)!)
            expected = reference.Evaluate();
        return [.. teams.Select(team => team.Min(TrySeconds))];

        double? TrySeconds(Contender contender)
        {
            try
            {
                return Seconds(contender, workload, expected);
            }
            catch (Exception failure)
            {
                Failures.Add($"FAILED: {name} under {contender.Name}: {failure.GetBaseException().Message}");
                return double.NaN;
            }
        }
    }

    /// <summary>
    /// How much longer Kiln's first run of a small workload takes than its second. Null if it cannot run, and the race
    /// then says why.
    /// </summary>
    public double? CompileSeconds(Func<Size, Workload> create)
    {
        try
        {
            // What a process pays only once is not the workload's.
            Device.Cpu.For(1, static _ => { });
            using ISession? session = teams[0].First().Open(create(Size.Small));
            return session is null ? null : (Time(session) - Time(session)).TotalSeconds;
        }
        catch (Exception failure) when (failure is KernelCompileException or DeviceException)
        {
            return null;
        }

        static TimeSpan Time(ISession session) => Timing.OnHost(() => session.Evaluate());
    }

    private double? Seconds(Contender contender, Workload workload, Array[] expected)
    {
        if (size == Size.Full)
            GC.Collect(); // The previous contender's copies may be gigabytes.
        using ISession? session = contender.Open(workload);
        if (session is null)
            return null;
        Check();
        double seconds = timing.LeastSeconds(session.Start, contender.Time);
        Check(); // A kernel that has run often may have been compiled again.
        return seconds;

        void Check()
        {
            double error = expected.Zip(session.Evaluate(), RelativeError).Aggregate(Math.Max);
            double tolerance = Math.Max(workload.Tolerance, contender.Tolerance);
            if (!(error <= tolerance))
                throw new InvalidDataException($"the relative error is {error:E1}; {tolerance:E1} is allowed.");
        }
    }

    private static double RelativeError(Array expected, Array actual) => expected switch
    {
        float[] or Vector3[] => RelativeError(View<float>(expected), View<float>(actual)),
        double[] => RelativeError(View<double>(expected), View<double>(actual)),
        int[] => RelativeError(View<int>(expected), View<int>(actual)),
        _ => RelativeError(View<byte>(expected), View<byte>(actual)),
    };

    private static double RelativeError<T>(ReadOnlySpan<T> expected, ReadOnlySpan<T> actual) where T : INumber<T>
    {
        double difference = 0, norm = 0;
        for (int i = 0; i < expected.Length; i++)
        {
            double want = double.CreateChecked(expected[i]), delta = want - double.CreateChecked(actual[i]);
            difference += delta * delta;
            norm += want * want;
        }
        return Math.Sqrt(difference / norm);
    }

    private static ReadOnlySpan<T> View<T>(Array array) where T : struct => MemoryMarshal.Cast<byte, T>(
        MemoryMarshal.CreateReadOnlySpan(ref MemoryMarshal.GetArrayDataReference(array),
            array.Length * RuntimeHelpers.SizeOf(array.GetType().GetElementType()!.TypeHandle)));
}
