using System.Diagnostics;
using System.Reflection;
using Kiln.Clr;

namespace Kiln.Groups;

/// <summary>Where an item is: its frames, from the one that calls the group's primitives out to the body.</summary>
internal sealed class Trace((MethodBase Method, int Offset)[] frames)
{
    private readonly (MethodBase Method, int Offset)[] frames = frames;

    public int OffsetInBody => frames is [.., var body] ? body.Offset : StackFrame.OFFSET_UNKNOWN;

    public static Trace Capture()
    {
        static bool IsPrimitive(Type? type) =>
            type == typeof(Trace) || type == typeof(WatchedMemory) || type == typeof(Turns) || type == typeof(DebugItem) ||
            type == typeof(DebugGroup) || type == typeof(GroupPrimitives) || type == typeof(SharedArray<>) ||
            (type is { IsConstructedGenericType: true } && type.GetGenericTypeDefinition() == typeof(SharedArray<>));

        return new([.. new StackTrace().GetFrames()
            .Select(frame => (Method: frame.GetMethod()!, Offset: frame.GetILOffset()))
            .Where(frame => frame.Method != null)
            .SkipWhile(frame => IsPrimitive(frame.Method.DeclaringType))
            .TakeWhile(frame => frame.Method.DeclaringType != typeof(Turns))]);
    }

    public bool IsPlainUse(Type element, Statements statements) =>
        frames is [var (method, offset), ..] && statements.At(method, offset).IsPlainUseOf(element);

    /// <summary>
    /// Whether the two are certainly different calls. The JIT may compile a method again between them, inline other
    /// calls, and move a call within its block.
    /// </summary>
    public bool IsElsewhereThan(Trace other, Statements statements)
    {
        foreach (var (own, theirs) in Enumerable.Reverse(frames).Zip(Enumerable.Reverse(other.frames)))
        {
            if (own.Method != theirs.Method)
                break;
            if (own.Offset != theirs.Offset && statements.At(own.Method, own.Offset).Block is { } block &&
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
        .Select(frame => SourceLines.Describe(frame.Method, frame.Offset) is [_, ..] line ? line : DisplayNames.Of(frame.Method)));
}
