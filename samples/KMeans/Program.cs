// Finds a palette for a picture's pixels by k-means. Each round is one query, which assigns every pixel to its nearest
// colour and totals the clusters in a single pass, with no array of labels.
using System.Collections.Concurrent;
using Kiln;

const int Rounds = 10;
var arguments = new Arguments(args, "KMeans [PIXELS [COLOURS]]");
int count = arguments.Number("PIXELS", 1920 * 1080, max: 100_000_000);
int colours = arguments.Number("COLOURS", Math.Min(16, count), max: Math.Min(256, count));
arguments.End();

var random = new Random(1);
byte Near(int level) => (byte)(level + random.Next(48) + random.Next(48));
Colour[] picture = [.. Enumerable.Range(0, count)
    .Select(_ => new Colour(Near(160 * random.Next(2)), Near(120 * random.Next(2)), Near(80 * random.Next(2))))];

Device device = Device.Default;
using DeviceArray<Colour> pixels = device.Upload(picture);

Total[] AssignWithKiln(Colour[] palette) => pixels
    .AggregateBy(colours, pixel => pixel.NearestIn(palette), new Total(), (sum, pixel) => sum + pixel, (a, b) => a + b)
    .ToArray();

Total[] AssignWithDotnet(Colour[] palette)
{
    var parts = new ConcurrentBag<Total[]>();
    Parallel.ForEach(Partitioner.Create(0, count), range =>
    {
        var clusters = new Total[colours];
        for (int i = range.Item1; i < range.Item2; i++)
            clusters[picture[i].NearestIn(palette)] += picture[i];
        parts.Add(clusters);
    });
    return parts.Aggregate((all, part) => [.. all.Zip(part, (a, b) => a + b)]);
}

Colour[] FindPalette(Func<Colour[], Total[]> assign)
{
    Colour[] palette = picture[..colours];
    for (int round = 0; round < Rounds; round++)
        palette = [.. assign(palette).Select((cluster, k) => cluster.Count > 0 ? cluster.Mean : palette[k])];
    return palette;
}

Colour[] found = [], expected = [];
Report.Compare($"{Rounds} rounds of k-means over {count:N0} pixels on {device.Name}",
    dotnet: () => expected = FindPalette(AssignWithDotnet),
    kiln: () => found = FindPalette(AssignWithKiln));

Console.WriteLine(string.Join(' ', found.Select(colour => $"#{colour.R:x2}{colour.G:x2}{colour.B:x2}")));
return Report.Check(found.SequenceEqual(expected), "the palettes are identical");

internal readonly record struct Colour(byte R, byte G, byte B)
{
    public int NearestIn(Colour[] palette)
    {
        int nearest = 0, least = int.MaxValue;
        for (int k = 0; k < palette.Length; k++)
        {
            int r = R - palette[k].R, g = G - palette[k].G, b = B - palette[k].B, distance = r * r + g * g + b * b;
            if (distance < least)
                (nearest, least) = (k, distance);
        }
        return nearest;
    }
}

internal readonly record struct Total(long R, long G, long B, long Count)
{
    public Colour Mean => new((byte)(R / Count), (byte)(G / Count), (byte)(B / Count));

    public static Total operator +(Total a, Colour b) => a + new Total(b.R, b.G, b.B, 1);

    public static Total operator +(Total a, Total b) => new(a.R + b.R, a.G + b.G, a.B + b.B, a.Count + b.Count);
}
