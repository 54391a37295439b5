namespace Kiln.Groups;

/// <summary>A thread that runs only when it is told to, and that holds the stack of one item at a time.</summary>
internal sealed class Strand
{
    private readonly object gate = new();
    private bool mayRun;

    /// <summary>The item to start, or null when the thread is to end.</summary>
    public DebugItem? Item { get; set; }

    public void Wake()
    {
        lock (gate)
        {
            mayRun = true;
            Monitor.Pulse(gate);
        }
    }

    public void Sleep()
    {
        lock (gate)
        {
            while (!mayRun)
                Monitor.Wait(gate);
            mayRun = false;
        }
    }
}
