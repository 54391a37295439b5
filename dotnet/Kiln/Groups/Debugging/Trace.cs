using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using Kiln.Clr;

namespace Kiln.Groups;

/// <summary>Where an item is: its frames, from the one that calls the group's primitives out to the body.</summary>
/// <remarks>The offsets of optimised code are only roughly right, so no item is accused on their evidence.</remarks>
internal sealed class Trace(Trace.Frame[] frames)
{
    /// <summary>Optimised code inlines such a method, so its frame shows that its caller is not optimised.</summary>
    public const MethodImplOptions Landmark = MethodImplOptions.AggressiveInlining;

    private readonly Frame[] frames = frames;

    public int OffsetInBody => frames is [.., var body] ? body.Offset : StackFrame.OFFSET_UNKNOWN;

    public static Trace Capture()
    {
        static bool IsPrimitive(Type? type) =>
            type == typeof(Trace) || type == typeof(WatchedMemory) || type == typeof(Turns) ||
            type == typeof(DebugItem) || type == typeof(DebugGroup) || type == typeof(GroupPrimitives) ||
            (type is { IsGenericType: true } && type.GetGenericTypeDefinition() == typeof(SharedArray<>));

        StackFrame[] all = Array.FindAll(new StackTrace().GetFrames(), frame => frame.HasMethod());
        return new([.. all.Skip(1).Zip(all, Frame.Of)
            .SkipWhile(frame => IsPrimitive(frame.Method.DeclaringType))
            .TakeWhile(frame => frame.Method.DeclaringType != typeof(Turns))]);
    }

    public bool IsPlainUse(Type element, Statements statements) =>
        frames is [(var method, var offset, IsExact: true), ..] && statements.At(method, offset).IsPlainUseOf(element);

    /// <summary>
    /// Whether the two are certainly different calls. The JIT may compile a method again between them.
    /// </summary>
    public bool IsElsewhereThan(Trace other, Statements statements)
    {
        foreach (var (own, theirs) in Enumerable.Reverse(frames).Zip(Enumerable.Reverse(other.frames)))
        {
            if (own.Method != theirs.Method)
                break;
            if (own.IsExact && theirs.IsExact && own.Offset != theirs.Offset &&
                statements.At(own.Method, own.Offset).Block is { } block &&
                statements.At(own.Method, theirs.Offset).Block is { } theirBlock && block != theirBlock)
            {
                return true;
            }
        }
        return false;
    }

    /// <summary>The user's lines, from the innermost, or else the methods.</summary>
    public override string ToString() => string.Join(", called from ", frames
        .Where(frame => frame == frames[^1] || frame.Method.DeclaringType is not { } owner || !Types.IsLibrary(owner))
        .Select(frame => SourceLines.Describe(frame.Method, frame.Offset) is [_, ..] line
            ? line
            : DisplayNames.Of(frame.Method)));

    internal readonly record struct Frame(MethodBase Method, int Offset, bool IsExact)
    {
        private static readonly ConditionalWeakTable<Assembly, DebuggableAttribute?> Settings = [];

        public static Frame Of(StackFrame frame, StackFrame callee)
        {
            MethodBase method = frame.GetMethod()!, called = callee.GetMethod()!;
            bool isExact =
                (called.Module == typeof(Trace).Module &&
                    called.MethodImplementationFlags.HasFlag((MethodImplAttributes)Landmark)) ||
                Settings.GetValue(method.Module.Assembly, own => own.GetCustomAttribute<DebuggableAttribute>())
                    is { IsJITOptimizerDisabled: true };
            return new Frame(method, frame.GetILOffset(), isExact);
        }
    }
}
