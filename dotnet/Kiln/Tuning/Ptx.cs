using System.Runtime.CompilerServices;

namespace Kiln;

/// <summary>
/// Inline PTX, for what C# cannot say on an NVIDIA GPU. Other devices refuse it; see <see cref="Target"/>.
/// </summary>
/// <remarks>
/// The text is a constant, in which <c>%0</c>, <c>%1</c> and so on are the results and then the inputs. Several of
/// either are a tuple. An operand is a <see cref="bool"/> (a predicate), a number of 16, 32 or 64 bits, or a
/// <see cref="PtxAddress"/>. Kiln cannot check what the text does, so it is as dangerous as <c>unsafe</c> code.
/// </remarks>
public static class Ptx
{
    /// <summary>The PTX target, a constant: 75 for Turing, 80 for all later GPUs, and 0 off CUDA.</summary>
    public static int Architecture => 0;

    /// <summary>
    /// Runs instructions that have no effect but their result, so that the compiler may share or drop them.
    /// </summary>
    /// <exception cref="PlatformNotSupportedException">The CLR runs this code.</exception>
    public static void Compute<TResult, TInputs>(string text, out TResult result, TInputs inputs)
        where TResult : unmanaged
        where TInputs : unmanaged => result = Fail<TResult>();

    /// <summary>Runs instructions exactly where they stand, in order with the kernel's accesses of memory.</summary>
    /// <exception cref="PlatformNotSupportedException">The CLR runs this code.</exception>
    public static void Run(string text) => Fail<int>();

    /// <inheritdoc cref="Run(string)"/>
    public static void Run<TInputs>(string text, TInputs inputs) where TInputs : unmanaged => Fail<int>();

    /// <inheritdoc cref="Run(string)"/>
    public static void Run<TResult>(string text, out TResult result) where TResult : unmanaged =>
        result = Fail<TResult>();

    /// <inheritdoc cref="Run(string)"/>
    public static void Run<TResult, TInputs>(string text, out TResult result, TInputs inputs)
        where TResult : unmanaged
        where TInputs : unmanaged => result = Fail<TResult>();

    /// <summary>The address of memory that the text only reads.</summary>
    public static unsafe PtxAddress.ToRead Reads<T>(ref readonly T location) where T : unmanaged =>
        new(Unsafe.AsPointer(in location));

    /// <summary>The address of memory that the text may read and write.</summary>
    public static unsafe PtxAddress.ToWrite Writes<T>(ref T location) where T : unmanaged =>
        new(Unsafe.AsPointer(ref location));

    // A method that can only throw would be taken for the end of its caller, and left to the host.
    private static T Fail<T>() where T : unmanaged => Target.IsDebug
        ? throw new PlatformNotSupportedException(
            "PTX runs only in a kernel on a CUDA device. Test Target.IsCuda, and give other devices a path in C#.")
        : default;
}

/// <summary>The operands of <see cref="Ptx"/> that are addresses.</summary>
/// <remarks>
/// An address is in the state space where its memory lies: 32 bits in <c>.shared</c> for a shared array, and 64 bits
/// in <c>.local</c> for a variable or in <c>.global</c> for anything else. It also tells Kiln what to copy.
/// </remarks>
public static unsafe class PtxAddress
{
    /// <summary>What <see cref="Ptx.Reads"/> gives.</summary>
    public readonly struct ToRead
    {
        private readonly void* address;

        internal ToRead(void* address) => this.address = address;
    }

    /// <summary>What <see cref="Ptx.Writes"/> gives.</summary>
    public readonly struct ToWrite
    {
        private readonly void* address;

        internal ToWrite(void* address) => this.address = address;
    }
}
