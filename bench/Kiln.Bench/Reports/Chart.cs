using System.Xml.Linq;

namespace Kiln.Bench.Reports;

/// <summary>An SVG bar chart of how many times as fast as one contender the others are.</summary>
internal static class Chart
{
    private const int Left = 120, Top = 56, PlotWidth = 560, BarHeight = 9, Gap = 7;
    private static readonly XNamespace Svg = "http://www.w3.org/2000/svg";
    private static readonly string[] Colours = ["#d9480f", "#1971c2", "#868e96"];

    public static void Write(string path, string[] names, string baseline, OrderedDictionary<string, double?[]> seconds)
    {
        int reference = Array.IndexOf(names, baseline);
        int[] series = [.. Enumerable.Range(0, names.Length).Where(column => column != reference)];
        double scale = PlotWidth / seconds.Values.SelectMany(Bars).Max(bar => bar.SpeedUp);

        List<XElement> shapes = [Text(Left, 20, $"Times as fast as {baseline}", size: 15)];
        foreach (var (at, column) in series.Index())
        {
            shapes.Add(Box(Left + 90 * at, 32, 12, BarHeight, Colours[at]));
            shapes.Add(Text(Left + 90 * at + 17, 41, names[column]));
        }

        int y = Top;
        foreach (var (workload, times) in seconds)
        {
            shapes.Add(Text(8, y + BarHeight, workload));
            foreach (var (colour, speedUp) in Bars(times))
            {
                shapes.Add(Box(Left, y, speedUp * scale, BarHeight, colour));
                shapes.Add(Text(Left + speedUp * scale + 4, y + BarHeight - 1, Markdown.Number(speedUp), size: 9));
                y += BarHeight + 1;
            }
            y += Gap;
        }
        shapes.Add(Box(Left + scale, Top - 4, 0.7, y - Top, "black")); // as fast as the baseline

        int width = Left + PlotWidth + 40;
        Element("svg", ("width", width), ("height", y), ("font-family", "sans-serif"))
            .With([Box(0, 0, width, y, "white"), .. shapes]).Save(path);

        IEnumerable<(string Colour, double SpeedUp)> Bars(double?[] times) => series
            .Select((column, at) => (Colour: Colours[at], SpeedUp: times[reference] / times[column] ?? double.NaN))
            .Where(bar => double.IsFinite(bar.SpeedUp));
    }

    private static XElement Box(double x, double y, double width, double height, string colour) =>
        Element("rect", ("x", x), ("y", y), ("width", width), ("height", height), ("fill", colour));

    private static XElement Text(double x, double y, string text, int size = 12) =>
        Element("text", ("x", x), ("y", y), ("font-size", size)).With([text]);

    private static XElement Element(string name, params (string Name, object Value)[] attributes) => new(Svg + name,
        attributes.Select(pair => new XAttribute(pair.Name, pair.Value is double x ? Math.Round(x, 1) : pair.Value)));

    private static XElement With(this XElement element, object[] content)
    {
        element.Add(content);
        return element;
    }
}
