// Spreads the options of the OptionBook sample over MPI ranks, each of which prices its share on a device of its own.
using Kiln;

var arguments = new Arguments(args, "mpirun -n RANKS OptionBookMpi [OPTIONS [PATHS]]");
int count = arguments.Number("OPTIONS", 64, max: 2_000);
int paths = arguments.Number("PATHS", 20_000, max: 1_000_000);
arguments.End();

int status = 0;
MPI.Environment.Run(world =>
{
    // Ranks are numbered machine by machine, so with KILN_DEVICE=cuda those of one machine take its cards in turn.
    Device[] devices = [.. Device.All.Where(other => other.Kind == Device.Default.Kind)];
    Device device = devices[world.Rank % devices.Length];

    List<Option> book = Book.Create(count);
    int Start(int rank) => count * rank / world.Size;
    int[] counts = [.. Enumerable.Range(0, world.Size).Select(rank => Start(rank + 1) - Start(rank))];
    List<Option> share = book.GetRange(Start(world.Rank), counts[world.Rank]);
    Console.WriteLine($"Rank {world.Rank} prices {share.Count:N0} options on {device}");

    // Every rank must gather equally often, so each version runs just twice: to compile, and to be timed.
    (double[] Prices, double Milliseconds) Gather(Func<double[]> price)
    {
        double[] prices = world.AllgatherFlattened(price(), counts);
        double time = Report.Milliseconds(() => prices = world.AllgatherFlattened(price(), counts));
        return (prices, time);
    }
    var dotnet = Gather(() => Book.PriceWithParallelFor(share, paths));
    var kiln = Gather(() => Book.Price(device, share, paths));
    if (world.Rank != 0)
        return;

    Report.Print(dotnet.Milliseconds, kiln.Milliseconds);
    Console.WriteLine($"The book is worth {kiln.Prices.Sum():R}");
    status = Report.Check(Book.Agree(kiln.Prices, dotnet.Prices), "the prices agree to nine decimals") |
             Report.Check(
                 kiln.Prices.SequenceEqual(Book.Price(device, book, paths)), "one rank alone gets the same bits");
});
return status;
