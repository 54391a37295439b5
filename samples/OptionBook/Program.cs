// Prices a book of options by Monte Carlo, through virtual calls on ordinary objects, and shows its progress.
using Kiln;

var arguments = new Arguments(args, "OptionBook [OPTIONS [PATHS]]");
int count = arguments.Number("OPTIONS", 64, max: 2_000);
int paths = arguments.Number("PATHS", 20_000, max: 1_000_000);
arguments.End();

List<Option> book = Book.Create(count);
double[] prices = [], expected = [];

Device device = Device.Default.With(new KernelOptions { Progress = new ProgressBar() });
Report.Compare($"Pricing {count:N0} options with {paths:N0} paths each on {device.Name}",
    dotnet: () => expected = Book.PriceWithParallelFor(book, paths),
    kiln: () => prices = Book.Price(device, book, paths));

Console.WriteLine($"The book is worth {prices.Sum():F6}");
return Report.Check(Book.Agree(prices, expected), "the prices agree to nine decimals");

/// <summary>
/// Draws at once. In a console program, a <see cref="Progress{T}"/> would draw later and in any order.
/// </summary>
internal sealed class ProgressBar : IProgress<double>
{
    public void Report(double done)
    {
        string bar = $"[{new string('#', (int)(40 * done)),-40}] {done,5:P0}";
        if (!Console.IsOutputRedirected)
            Console.Write($"{(done < 1 ? bar : new string(' ', bar.Length))}\r");
    }
}
