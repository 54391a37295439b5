using Kiln.Cli.Finding;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;

namespace Kiln.Cli.Emitting;

/// <summary>A kernel, what the compiler asked while it made it, and the bytes from which a launch loads it.</summary>
internal sealed record CompiledImage(FoundKernel Found, Device Target, Oracle Oracle, Kernel Kernel)
{
    /// <summary>The most that Reflection.Emit puts in one field.</summary>
    private const int MostBytes = 0x3F0000 - 1;

    public byte[] Bytes { get; } = Save(Kernel, Target, Kernel.RequestOf(Target.Options, Found.Shape));

    public NativeRequest Request => Kernel.RequestOf(Target.Options, Found.Shape);

    private static unsafe byte[] Save(Kernel kernel, Device target, NativeRequest request)
    {
        NativeBytes saved;
        Native.Check(Native.SaveKernel(kernel.Handle, target.Handle, &request, &saved));
        return saved.Size <= MostBytes ? saved.ToArray()
            : throw new KernelCompileException(
                $"This kernel's code has {saved.Size:N0} bytes, and at most {MostBytes:N0} can be precompiled.");
    }
}
