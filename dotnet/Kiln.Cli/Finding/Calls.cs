using System.Collections.Immutable;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Kiln.Cli.Loading;
using Kiln.Clr;
using Value = System.Collections.Immutable.ImmutableHashSet<object>;

namespace Kiln.Cli.Finding;

/// <summary>A call, and for each operand from <c>this</c> on, all that it may be.</summary>
internal sealed record Call(MethodBase Method, Value[] Operands);

/// <summary>A device that the code names outright, or a stream or an array of it.</summary>
internal sealed record NamedDevice(string Id);

/// <summary>Follows delegates, constants and named devices through a method, to the calls that get them.</summary>
/// <remarks>A value is a set of DelegateClasses, NamedDevices, integers and tuples of them, and Unknown.</remarks>
/// <param name="method">Has a body.</param>
/// <param name="earlier">What the pass before saw stored in each variable.</param>
/// <param name="stored">The same for this pass.</param>
internal sealed class Calls(MethodBase method, Dictionary<object, Value> earlier, Dictionary<object, Value> stored)
{
    private static readonly object Unknown = new();
    private static readonly Value Anything = [Unknown];

    private readonly List<Call> calls = [];

    /// <summary>The calls in methods that may share closures.</summary>
    public static List<Call> In(App app, IReadOnlyList<MethodBase> methods)
    {
        // A lambda may go through the compiler's cache and a variable or two.
        const int Passes = 4;
        Dictionary<object, Value> earlier = [];
        for (int pass = 1; ; pass++)
        {
            Dictionary<object, Value> stored = [];
            List<Call> calls =
                [.. methods.SelectMany(method => app.Try(new Calls(method, earlier, stored).Follow) ?? [])];
            if (pass == Passes)
                return calls;
            earlier = stored;
        }
    }

    private static ImmutableList<Value> Merge(ImmutableList<Value> one, ImmutableList<Value>? other) =>
        other == null ? one : [.. one.Zip(other, (first, second) => first.Union(second))];

    private static Value ResultOf(MethodBase called, Value[] operands)
    {
        Type? owner = called.DeclaringType;
        if (owner == typeof(Device) && called.Name is "get_Cpu" or "get_Debug")
            return [new NamedDevice(called.Name["get_".Length..].ToLowerInvariant())];
        if (owner?.Assembly == typeof(Device).Assembly && operands is [var receiver, ..] &&
            receiver.OfType<NamedDevice>().Any())
            return receiver;
        if (called is not ConstructorInfo || owner == null)
            return Anything;
        if (owner.IsAssignableTo(typeof(Delegate)))
            return [.. operands[^1]
                .Select(code => code is MethodInfo target ? new DelegateClass(owner, target) : Unknown)];
        return Array.ConvertAll(operands, operand => operand.Count == 1 ? operand.First() : Unknown) switch
        {
            [int x, int y] when owner == typeof((int, int)) => [(x, y, 1)],
            [int x, int y, int z] when owner == typeof((int, int, int)) => [(x, y, z)],
            _ => Anything,
        };
    }

    private List<Call> Follow()
    {
        MethodBody body = method.GetMethodBody()!;
        Dictionary<int, ImmutableList<Value>> arriving = [];
        foreach (ExceptionHandlingClause clause in body.ExceptionHandlingClauses)
        {
            if (clause.Flags == ExceptionHandlingClauseOptions.Filter)
                arriving[clause.FilterOffset] = [Anything];
            if (clause.Flags is ExceptionHandlingClauseOptions.Clause or ExceptionHandlingClauseOptions.Filter)
                arriving[clause.HandlerOffset] = [Anything];
        }

        // IL is made so that one pass forwards knows the depth of the stack everywhere.
        ImmutableList<Value>? stack = [];
        foreach (IlInstruction instruction in IlInstruction.Decode(body.GetILAsByteArray()))
        {
            ImmutableList<Value>? branched = arriving.GetValueOrDefault(instruction.Offset);
            stack = Step(instruction, stack == null ? branched ?? [] : Merge(stack, branched));
            foreach (int target in instruction.Targets)
                arriving[target] = instruction.Is("leave") ? [] : Merge(stack, arriving.GetValueOrDefault(target));
            if (instruction.Code.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw)
                stack = null;
        }
        return calls;
    }

    private ImmutableList<Value> Step(IlInstruction instruction, ImmutableList<Value> stack)
    {
        OpCode code = instruction.Code;
        if (code == OpCodes.Dup)
            return stack.Add(stack[^1]);
        if (code == OpCodes.Ret || code == OpCodes.Jmp)
            return [];
        var called = instruction.NamesMethod ? (MethodBase)Methods.Resolve(method, instruction.Operand) : null;
        (int taken, bool gives) =
            code == OpCodes.Calli ? Signatures.StackEffect(method.Module.ResolveSignature(instruction.Operand))
            : code == OpCodes.Newobj ? (called!.GetParameters().Length, true)
            : code.FlowControl == FlowControl.Call
                ? (called!.GetParameters().Length + (called.IsStatic ? 0 : 1),
                    called is MethodInfo { ReturnType: var type } && type != typeof(void))
            : (Opcodes.CountOf(code.StackBehaviourPop), Opcodes.CountOf(code.StackBehaviourPush) > 0);
        Value[] operands = [.. stack.GetRange(stack.Count - taken, taken)];
        stack = stack.RemoveRange(stack.Count - taken, taken);

        Value result = code == OpCodes.Ldnull ? [] : Anything;
        if (code == OpCodes.Ldftn)
        {
            result = [called!];
        }
        else if (called != null && code != OpCodes.Ldvirtftn)
        {
            calls.Add(new Call(called, operands));
            result = ResultOf(called, operands);
        }
        else if (instruction.Is("ldc.i4"))
        {
            result = [instruction.Operand];
        }
        else if (VariableOf(instruction) is { } variable)
        {
            result = Access(instruction, variable, operands);
        }
        return gives ? stack.Add(result) : stack;
    }

    /// <summary>The local, or the field of a closure or a state machine, that the instruction uses.</summary>
    private object? VariableOf(IlInstruction instruction)
    {
        if (instruction.Is("ldloc") || instruction.Is("stloc") || instruction.Is("ldloca"))
            return (method, instruction.Operand);
        return instruction.Code.OperandType == OperandType.InlineField &&
            Methods.Resolve(method, instruction.Operand) is FieldInfo { DeclaringType: { } owner } field &&
            owner.IsDefined(typeof(CompilerGeneratedAttribute)) ? field : null;
    }

    private Value Access(IlInstruction instruction, object variable, Value[] operands)
    {
        string name = instruction.Code.Name!;
        if (name.StartsWith("st", StringComparison.Ordinal) || name.Split('.')[0].EndsWith('a'))
        {
            Value value = name[0] == 's' ? operands[^1] : Anything;
            // Of two stores, this cannot tell which one a load sees. A null does not count, as no launch takes one.
            if (!value.IsEmpty)
                stored[variable] =
                    stored.TryGetValue(variable, out Value? other) && !other.SetEquals(value) ? Anything : value;
            return Anything;
        }
        return earlier.GetValueOrDefault(variable, Anything);
    }
}
