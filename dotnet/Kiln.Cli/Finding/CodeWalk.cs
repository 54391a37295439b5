using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.Metadata.Ecma335;
using System.Runtime.CompilerServices;
using Kiln.Cli.Loading;
using Kiln.Clr;

namespace Kiln.Cli.Finding;

/// <summary>
/// Finds the calls of Kiln in all of a program's methods, generic ones for the types that it gives them.
/// </summary>
internal sealed class CodeWalk(App app)
{
    /// <summary>Ends the walk through a generic method that calls itself with ever larger types.</summary>
    private const int MostNesting = 6;

    private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Static |
        BindingFlags.Public | BindingFlags.NonPublic;

    private readonly HashSet<MemberInfo> seen = [];
    private readonly HashSet<MethodBase> callersOfKiln = [];
    private readonly Queue<MethodBase> pending = [];

    /// <summary>
    /// The program's types that are not generic, and the instantiations that it has been seen to use.
    /// </summary>
    public List<Type> Types { get; } = [];

    public List<Call> CallsOfKiln(IEnumerable<Assembly> assemblies)
    {
        foreach (Type type in assemblies.SelectMany(app.TypesOf))
            Reach(type);
        List<MethodBase> methods = [];
        while (pending.TryDequeue(out MethodBase? method))
        {
            if (app.Try(() => ReachCallees(method)) != null)
                methods.Add(method);
        }
        return
        [
            .. methods.GroupBy(method => OwnerOf(method.DeclaringType))
                .Where(owner => owner.Any(callersOfKiln.Contains))
                .SelectMany(owner => Calls.In(app, [.. owner])).Where(call => IsOfKiln(call.Method)),
        ];
    }

    /// <summary>The user's type in which a closure or a state machine was written.</summary>
    private static Type? OwnerOf(Type? type) =>
        type is { IsNested: true } && type.IsDefined(typeof(CompilerGeneratedAttribute)) ? OwnerOf(type.DeclaringType)
        : type is { IsGenericType: true } ? type.GetGenericTypeDefinition() : type;

    private static bool IsOfKiln(MemberInfo member) => member.Module == typeof(Device).Module;

    private static int NestingOf(Type type) => type.HasElementType
        ? 1 + NestingOf(type.GetElementType()!)
        : type.GenericTypeArguments.Select(argument => 1 + NestingOf(argument)).DefaultIfEmpty().Max();

    private void Reach(Type type)
    {
        if (type.ContainsGenericParameters || NestingOf(type) > MostNesting || !seen.Add(type))
            return;
        foreach (Type argument in type.GenericTypeArguments)
            Reach(argument);
        if (!app.Owns(type))
            return;
        Types.Add(type);
        MethodBase[] Members() => [.. type.GetMethods(Declared), .. type.GetConstructors(Declared)];
        foreach (MethodBase method in app.Try(Members) ?? [])
            Reach(method);
        if (type.BaseType != null)
            Reach(type.BaseType);
    }

    private void Reach(MethodBase method)
    {
        Type[] arguments = method.IsGenericMethod ? method.GetGenericArguments() : [];
        if (method.ContainsGenericParameters || arguments.Any(type => NestingOf(type) > MostNesting) ||
            !seen.Add(method))
            return;
        foreach (Type type in arguments.Concat([method.DeclaringType]).OfType<Type>())
            Reach(type);
        if (app.Owns(method))
            pending.Enqueue(method);
    }

    private MethodBody? ReachCallees(MethodBase method)
    {
        MethodBody? body = method.GetMethodBody();
        foreach (IlInstruction instruction in IlInstruction.Decode(body?.GetILAsByteArray()))
        {
            // A definition's token names neither Kiln nor an instantiation.
            if (!instruction.NamesMethod ||
                MetadataTokens.EntityHandle(instruction.Operand).Kind == HandleKind.MethodDefinition)
                continue;
            var called = (MethodBase)Methods.Resolve(method, instruction.Operand);
            if (IsOfKiln(called))
                callersOfKiln.Add(method);
            Reach(called);
        }
        return body;
    }
}
