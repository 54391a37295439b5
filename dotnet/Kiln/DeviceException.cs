namespace Kiln;

/// <summary>A device is missing, out of memory or lost, or its driver failed.</summary>
/// <param name="message">The cause.</param>
/// <param name="innerException">The exception that led to this one, if any.</param>
public sealed class DeviceException(string message, Exception? innerException = null)
    : Exception(message, innerException);
