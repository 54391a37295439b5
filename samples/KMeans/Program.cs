// Finds a palette for a picture's pixels by k-means. Each round is one query, which assigns every pixel to its nearest
// colour and totals the clusters in a single pass, with no array of labels.
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using Kiln;

const int Rounds = 10;
var arguments = new Arguments(args, "KMeans [PIXELS]");
int count = arguments.Number("PIXELS", 1920 * 1080, min: Clusters.Count, max: 100_000_000);
arguments.End();

var random = new Random(1);
byte Near(int level) => (byte)(level + random.Next(48) + random.Next(48));
Colour[] picture = [.. Enumerable.Range(0, count)
    .Select(_ => new Colour(Near(160 * random.Next(2)), Near(120 * random.Next(2)), Near(80 * random.Next(2))))];

Device device = Device.Default;
using DeviceArray<Colour> pixels = device.Upload(picture);

Clusters AssignWithKiln(Colour[] palette) => pixels.Aggregate(
    new Clusters(),
    (clusters, pixel) =>
    {
        clusters[pixel.NearestIn(palette)] += new Total(pixel);
        return clusters;
    },
    Clusters.Merge);

Clusters AssignWithDotnet(Colour[] palette)
{
    var parts = new ConcurrentBag<Clusters>();
    Parallel.ForEach(Partitioner.Create(0, count), range =>
    {
        var clusters = new Clusters();
        for (int i = range.Item1; i < range.Item2; i++)
            clusters[picture[i].NearestIn(palette)] += new Total(picture[i]);
        parts.Add(clusters);
    });
    return parts.Aggregate(Clusters.Merge);
}

Colour[] FindPalette(Func<Colour[], Clusters> assign)
{
    Colour[] palette = picture[..Clusters.Count];
    for (int round = 0; round < Rounds; round++)
    {
        Clusters clusters = assign(palette);
        for (int k = 0; k < palette.Length; k++)
            palette[k] = clusters[k].Count > 0 ? clusters[k].Mean : palette[k];
    }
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
    public Total(Colour pixel) : this(pixel.R, pixel.G, pixel.B, 1) { }

    public Colour Mean => new((byte)(R / Count), (byte)(G / Count), (byte)(B / Count));

    public static Total operator +(Total a, Total b) => new(a.R + b.R, a.G + b.G, a.B + b.B, a.Count + b.Count);
}

[InlineArray(Count)]
internal struct Clusters
{
    public const int Count = 8;
    private Total first;

    public static Clusters Merge(Clusters a, Clusters b)
    {
        for (int k = 0; k < Count; k++)
            a[k] += b[k];
        return a;
    }
}
