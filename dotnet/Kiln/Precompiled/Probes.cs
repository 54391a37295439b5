#pragma warning disable CS0649 // These are compiled, never run.

namespace Kiln.Precompiled;

/// <summary>Loop bodies that only call a delegate, by which <c>kiln check</c> tries a query's lambda alone.</summary>
/// <remarks>They are part of the library so that refusals do not count them among the user's frames.</remarks>
internal static class Probes
{
    /// <summary>The class whose method Run calls a delegate of that type, if there is one.</summary>
    public static Type? For(Type call) => !call.IsGenericType ? null :
        Array.Find(typeof(Probes).GetNestedTypes(), probe =>
            probe.GetField("Call")!.FieldType.GetGenericTypeDefinition() == call.GetGenericTypeDefinition())
            ?.MakeGenericType(call.GenericTypeArguments);

    public sealed class Acts<T>
    {
        public required Action<T> Call;
        public required T[] Inputs;

        public void Run(int i) => Call(Inputs[i]);
    }

    public sealed class Acts<T1, T2>
    {
        public required Action<T1, T2> Call;
        public required (T1, T2)[] Inputs;

        public void Run(int i) => Call(Inputs[i].Item1, Inputs[i].Item2);
    }

    public sealed class Maps<T, TResult>
    {
        public required Func<T, TResult> Call;
        public required (T Input, TResult Result)[] Items;

        public void Run(int i) => Items[i].Result = Call(Items[i].Input);
    }

    public sealed class Maps<T1, T2, TResult>
    {
        public required Func<T1, T2, TResult> Call;
        public required (T1 First, T2 Second, TResult Result)[] Items;

        public void Run(int i) => Items[i].Result = Call(Items[i].First, Items[i].Second);
    }

    public sealed class Compares<T>
    {
        public required Comparison<T> Call;
        public required (T First, T Second, int Order)[] Items;

        public void Run(int i) => Items[i].Order = Call(Items[i].First, Items[i].Second);
    }
}
