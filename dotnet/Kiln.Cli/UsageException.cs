namespace Kiln.Cli;

/// <summary>The command cannot be carried out as given. The message is one line that says why.</summary>
internal sealed class UsageException(string message) : Exception(message);
