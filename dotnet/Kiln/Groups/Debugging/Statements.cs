using System.Reflection;
using System.Reflection.Emit;
using Kiln.Clr;

namespace Kiln.Groups;

/// <summary>
/// A run of IL between two points at which the stack is empty. A stack frame tells no more than that.
/// </summary>
internal sealed class Statement
{
    public int Offset { get; init; }

    /// <summary>The offset of its basic block, if it is known and makes a call.</summary>
    public int? Block { get; set; }

    /// <summary>Whether a reference may reach an atomic operation from here.</summary>
    public bool MayBeAtomic { get; set; }

    /// <summary>The structs of which it may use only a part.</summary>
    public HashSet<Type> Opens { get; } = [];

    public bool IsPlainUseOf(Type element) => !MayBeAtomic && !Opens.Contains(Definition(element));

    public static Type Definition(Type type) => type.IsGenericType ? type.GetGenericTypeDefinition() : type;

    public void Include(Statement other)
    {
        MayBeAtomic |= other.MayBeAtomic;
        Opens.UnionWith(other.Opens);
    }
}

/// <summary>Reads what statements may do with the reference that a shared array's indexer gives them.</summary>
internal sealed class Statements
{
    private const int DeepestCall = 32;
    private static readonly Statement unknown = new() { MayBeAtomic = true };

    private readonly Dictionary<MethodBase, List<Statement>> methods = [];
    private int depth;

    public Statement At(MethodBase method, int offset) =>
        Of(method).FindLast(statement => statement.Offset <= offset) ?? unknown;

    private List<Statement> Of(MethodBase method)
    {
        if (methods.TryGetValue(method, out List<Statement>? known))
            return known;
        // This is also the answer while a recursive method is being read.
        methods[method] = [unknown];
        if (depth < DeepestCall && method is not DynamicMethod && method.GetMethodBody() is { } body)
        {
            depth++;
            methods[method] = Read(method, body);
            depth--;
        }
        return methods[method];
    }

    private List<Statement> Read(MethodBase method, MethodBody body)
    {
        List<Instruction> code = Instruction.Decode(method, body);
        HashSet<int> targets = [.. code.SelectMany(instruction => instruction.Targets)];
        List<Statement> statements = [];
        Dictionary<int, int> heights = body.ExceptionHandlingClauses
            .Where(clause =>
                clause.Flags is ExceptionHandlingClauseOptions.Clause or ExceptionHandlingClauseOptions.Filter)
            .ToDictionary(clause => clause.HandlerOffset, _ => 1);
        int height = 0, block = 0;
        bool mayEnd = true;
        foreach (Instruction instruction in code)
        {
            height = heights.GetValueOrDefault(instruction.Offset, height);
            if (targets.Contains(instruction.Offset))
                block = instruction.Offset;
            if (height == 0 && mayEnd)
                statements.Add(new Statement { Offset = instruction.Offset });
            Statement statement = statements[^1];
            Note(statement, instruction, method);
            if (instruction.Member is MethodBase && instruction.Op.FlowControl == FlowControl.Call)
                statement.Block ??= block;

            height = Math.Max(0, height + instruction.StackChange);
            foreach (int target in instruction.Targets)
                heights[target] = height;
            // The second arm of `a ? b : c` starts with an empty stack, but belongs with the first.
            mayEnd = height == 0 || instruction.Op.FlowControl != FlowControl.Branch;
            if (instruction.Op.FlowControl
                is FlowControl.Branch or FlowControl.Cond_Branch or FlowControl.Return or FlowControl.Throw)
                block = instruction.Offset + 1;
            if (instruction.Op.FlowControl is FlowControl.Branch or FlowControl.Return or FlowControl.Throw)
                height = 0;
        }
        return statements;
    }

    private void Note(Statement statement, Instruction instruction, MethodBase method)
    {
        statement.MayBeAtomic |= instruction.Local?.LocalType.IsByRef == true || instruction.Op == OpCodes.Volatile ||
            instruction.Op == OpCodes.Calli ||
            (instruction.Op == OpCodes.Ret && method is MethodInfo { ReturnType.IsByRef: true });
        if (instruction.Member is FieldInfo { IsStatic: false } or MethodBase { IsStatic: false } &&
            instruction.Op != OpCodes.Newobj)
            statement.Opens.Add(Statement.Definition(instruction.Member.DeclaringType!));
        if (instruction.Member is not MethodBase callee || instruction.Op.FlowControl != FlowControl.Call)
            return;

        // A callee may have been inlined, and then its statements pass for this one.
        statement.MayBeAtomic |= callee.IsVirtual || callee.GetParameters().Any(
            parameter => parameter.ParameterType.IsByRef || parameter.ParameterType.IsSubclassOf(typeof(Delegate)));
        if (!statement.MayBeAtomic &&
            (callee.DeclaringType is not { } owner || !Types.IsLibrary(owner) || TakesSharedArray(callee)))
            Of(callee).ForEach(statement.Include);
    }

    private static bool TakesSharedArray(MethodBase callee) =>
        callee.GetParameters().Any(parameter => Statement.Definition(parameter.ParameterType) == typeof(SharedArray<>));
}
