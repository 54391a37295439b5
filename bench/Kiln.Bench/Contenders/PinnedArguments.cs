using System.Runtime.InteropServices;

namespace Kiln.Bench.Contenders;

/// <summary>Addresses of the few values that native kernels take by pointer.</summary>
internal static class PinnedArguments
{
    /// <summary>The address of the boxed value, which stays valid until the process ends.</summary>
    public static nint AddressOf(object boxed) => GCHandle.Alloc(boxed, GCHandleType.Pinned).AddrOfPinnedObject();
}
