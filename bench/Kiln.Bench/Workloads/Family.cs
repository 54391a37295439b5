namespace Kiln.Bench.Workloads;

/// <summary>Workloads, by name, that share a geometric mean.</summary>
internal sealed record Family(string Name, OrderedDictionary<string, Func<Size, Workload>> Members)
{
    /// <summary>Kernel structs that every contender can run, with ports to CUDA C and ISPC.</summary>
    public static Family Portable { get; } = new("portable", new()
    {
        [nameof(BlackScholes)] = BlackScholes.Create,
        [nameof(Convolution)] = Convolution.Create,
        [nameof(Hash)] = Hash.Create,
        [nameof(KMeans)] = KMeans.Create,
        [nameof(Mandelbrot)] = Mandelbrot.Create,
        [nameof(MatMul)] = MatMul.Create,
        [nameof(MonteCarlo)] = MonteCarlo.Create,
        [nameof(NBody)] = NBody.Create,
        [nameof(RayTracer)] = RayTracer.Create,
        [nameof(Saxpy)] = Saxpy.Create,
        [nameof(SpMV)] = SpMV.Create,
        [nameof(Stencil)] = Stencil.Create,
    });

    /// <summary>Lambdas from many trades, written as their programmers would without Kiln in mind.</summary>
    public static Family Trades { get; } = OfLambdas("trades",
        Audio.FirFilter, Audio.Mixer, Imaging.ColourGrade, Imaging.Histogram, Imaging.Sobel, Geometry.PointInPolygon,
        Geometry.Skinning, Text.EditDistance, Text.ParseNumbers, Finance.BondPrices, Finance.RiskScenarios,
        Inference.DecisionForest, Inference.Perceptron, Science.PageRank, Science.Pendulum);

    /// <summary>Loops that are found in most programs.</summary>
    public static Family Everyday { get; } = OfLambdas("everyday",
        Lookups.BinarySearch, Lookups.Crc32, Lookups.PriceList, Pictures.Resize, Pictures.Life, Pictures.Median,
        Numbers.ModularPower, Numbers.Calendar, Numbers.Haversine, Rows.Similarity, Rows.Softmax, Rows.RowGain);

    public static Family FiveWays { get; } = OfLambdas("five-ways", Abstraction.Inline, Abstraction.GenericStruct,
        Abstraction.CapturedLambda, Abstraction.OneClass, Abstraction.FourClasses);

    /// <summary>All of it if <paramref name="names"/> is empty or has the family's name.</summary>
    public Family Only(List<string> names) => names.Count == 0 || names.Contains(Name)
        ? this
        : new(Name, new(Members.Where(member => names.Contains(member.Key))));

    private static Family OfLambdas(string name, params Func<int, Workload>[] makers) =>
        new(name, new(makers.Select(make => KeyValuePair.Create<string, Func<Size, Workload>>(
            make.Method.Name, size => make(size == Size.Full ? 10_000_000 : 1000)))));
}
