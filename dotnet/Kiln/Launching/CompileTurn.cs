using Kiln.Clr;

namespace Kiln.Launching;

/// <summary>
/// Lets the threads that need one body's kernel wait for a single compile, unless that could deadlock.
/// </summary>
/// <remarks>A compile runs static constructors, and so may be waiting for a thread that launches from one.</remarks>
internal sealed class CompileTurn
{
    private const int PatienceMilliseconds = 100;

    private readonly Lock gate = new();
    private volatile Oracle? asked;

    /// <summary>Waits for the turn, or returns false once the compile that has it is stuck at one question.</summary>
    public bool TryTake(Oracle own)
    {
        for (int before = 0; !gate.TryEnter(PatienceMilliseconds);)
        {
            int question = asked?.OpenQuestion ?? 0;
            if (question != 0 && question == before)
                return false;
            before = question;
        }
        asked ??= own;
        return true;
    }

    public void Leave(Oracle own)
    {
        if (asked == own)
            asked = null;
        gate.Exit();
    }
}
