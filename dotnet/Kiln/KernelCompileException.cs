namespace Kiln;

/// <summary>
/// A loop body cannot run on the device, and none of it has run. The message lists each cause with its source line.
/// </summary>
/// <param name="message">The causes.</param>
/// <param name="innerException">The exception that led to this one, if any.</param>
public sealed class KernelCompileException(string message, Exception? innerException = null)
    : Exception(message, innerException);
