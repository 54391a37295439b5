namespace Kiln.Sweep.Library;

/// <summary>Calls one method of a batch with rows of arguments, on the CLR and on a device.</summary>
internal sealed class Trial(Batch batch, int chosen, Subject subject)
{
    /// <summary>Each exception takes a launch of its own, so only so many with one message are tried.</summary>
    private const int MostAlike = 6;

    public Subject Subject => subject;

    /// <summary>Gives each row that was tried, with what the CLR and the device made of it.</summary>
    public List<(ulong[] Row, Outcome Expected, Outcome Actual)> Run(Device device, int count)
    {
        ulong[][] drawn = [.. new Arguments(subject).Draw(subject.Inputs.Length == 0 ? 1 : count).Chunk(Rows.Words)];
        (ulong[] Row, Outcome Expected)[] calls = [.. drawn.Select(row => (row, OnClr(row)))];

        var returning = calls.Where(call => call.Expected.Thrown is null).ToArray();
        List<(ulong[], Outcome, Outcome)> compared = [];
        Outcome together =
            Call([.. returning.SelectMany(call => call.Row)], body => device.For(returning.Length, body));
        foreach ((int index, (ulong[] row, Outcome expected)) in returning.Index())
        {
            compared.Add((row, expected, together.Thrown is null
                ? together with { Row = together.Row.Slice(index * Rows.Words, Rows.Words) }
                : Call(row, body => device.For(1, body))));
        }
        compared.AddRange(calls.Where(call => call.Expected.Thrown is not null)
            .GroupBy(call => call.Expected.Thrown!.Message[..Math.Min(20, call.Expected.Thrown.Message.Length)])
            .SelectMany(alike => alike.Take(MostAlike))
            .Select(call => (call.Row, call.Expected, Call(call.Row, body => device.For(1, body)))));
        return compared;
    }

    public Outcome OnClr(ulong[] row) => Call(row, body => body(0));

    private Outcome Call(ulong[] rows, Action<Action<int>> launch)
    {
        (batch.Chosen, batch.Arguments, batch.Results) = (chosen, rows, new ulong[rows.Length]);
        try
        {
            launch(batch.Run);
            return new(batch.Results, null);
        }
        catch (Exception thrown) when (thrown is not (KernelCompileException or DeviceException))
        {
            return new(default, thrown);
        }
    }
}
