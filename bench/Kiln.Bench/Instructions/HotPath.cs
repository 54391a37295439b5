using System.Text.RegularExpressions;

namespace Kiln.Bench.Instructions;

/// <summary>A workload's innermost loop, as it can be recognised in machine code.</summary>
/// <param name="Marker">Matches an instruction that occurs exactly once in each source iteration.</param>
/// <param name="Trips">The most iterations in a row. A version that is unrolled further never runs.</param>
internal sealed record SourceLoop(string Marker, int Trips);

/// <summary>
/// Counts the instructions on the path that ordinary data takes. Of all paths, that is one which avoids calls and
/// nested loops (the slow paths of division and trigonometry), then does the most floating-point work (it skips no
/// statement of the source), then is shortest (it fails no check).
/// </summary>
internal sealed partial class HotPath
{
    private readonly Instruction[] code;
    private readonly List<int> order = []; // topological, once back edges are left out
    private readonly HashSet<(int Latch, int Header)> backEdges = [];
    private readonly HashSet<int> headers;

    public HotPath(Instruction[] code)
    {
        this.code = code;
        HashSet<int> seen = [], open = [];
        Visit(0);
        order.Reverse();
        headers = [.. backEdges.Select(edge => edge.Header)];

        void Visit(int at)
        {
            seen.Add(at);
            open.Add(at);
            foreach (int next in code[at].Successors)
            {
                if (open.Contains(next))
                    backEdges.Add((at, next));
                else if (!seen.Contains(next))
                    Visit(next);
            }
            open.Remove(at);
            order.Add(at);
        }
    }

    /// <summary>For a kernel without a loop: the instructions from entry to exit.</summary>
    public double PerItem() => PathsFrom(0).Where(path => code[path.Key].Is("EXIT")).Min(path => path.Value).Length;

    /// <summary>
    /// The instructions of one trip round the machine loop, divided by the source iterations in it. Where a compiler
    /// made several versions of the loop, the cheapest one that can run counts. NaN if every trip makes a call,
    /// whose cost the code alone does not tell.
    /// </summary>
    public double PerIteration(SourceLoop source)
    {
        var marker = new Regex(source.Marker);
        var loops = backEdges
            .Select(edge => (edge.Header, edge.Latch, Trip: PathsFrom(edge.Header, marker)[edge.Latch]))
            .Where(loop => loop.Trip.Markers > 0).ToArray();
        var innermost = loops.Where(outer => !loops.Any(inner => inner.Header != outer.Header
            && PathsFrom(outer.Header).ContainsKey(inner.Header) && PathsFrom(inner.Header).ContainsKey(outer.Latch)));
        Path[] versions = [.. innermost.Select(loop => loop.Trip).Where(trip => trip.Markers <= source.Trips)];
        return versions.Length > 0
            ? versions.Min(trip => trip.Detours > 0 ? double.NaN : (double)trip.Length / trip.Markers)
            : throw new InvalidDataException($"No loop holds between 1 and {source.Trips} of {source.Marker}.");
    }

    /// <summary>The best path to each instruction that <paramref name="start"/> reaches without looping.</summary>
    private Dictionary<int, Path> PathsFrom(int start, Regex? marker = null)
    {
        Dictionary<int, Path> best = new() { [start] = Extend(default, start) };
        foreach (int at in order.Where(best.ContainsKey))
        {
            foreach (int next in code[at].Successors.Where(next => !backEdges.Contains((at, next))))
            {
                Path path = Extend(best[at], next);
                if (!best.TryGetValue(next, out Path known) || path.CompareTo(known) < 0)
                    best[next] = path;
            }
        }
        return best;

        Path Extend(Path path, int at) => new(
            path.Detours + (IsCall(code[at]) || (at != start && headers.Contains(at)) ? 1 : 0),
            path.Work + (FloatingPoint().IsMatch(code[at].Text) ? 1 : 0),
            path.Length + 1,
            path.Markers + (marker?.IsMatch(code[at].Text) == true ? 1 : 0));
    }

    private static bool IsCall(Instruction instruction) => instruction.Is("CALL") && !instruction.Text.Contains("(.L");

    [GeneratedRegex("^([FD](ADD|MUL|FMA)|MUFU)")]
    private static partial Regex FloatingPoint();

    private readonly record struct Path(int Detours, int Work, int Length, int Markers) : IComparable<Path>
    {
        public int CompareTo(Path other) =>
            (Detours, -Work, Length).CompareTo((other.Detours, -other.Work, other.Length));
    }
}
