using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Kiln.Clr;

internal static class Methods
{
    private const int StringTable = 0x70;

    public const BindingFlags Declared =
        BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    /// <summary>The runtime implements the generic interfaces of arrays with this class's methods.</summary>
    private static Type ArrayHelper => typeof(Array).Assembly.GetType("System.SZArrayHelper", throwOnError: true)!;

    /// <summary>Null for a method without IL, or one that was made at run time and does not give its own.</summary>
    public static MethodBody? BodyOf(MethodBase method) => method is DynamicMethod ? null : method.GetMethodBody();

    /// <summary>The string, type, field or method that a token in the IL of <paramref name="scope"/> names.</summary>
    public static object Resolve(MethodBase scope, int token) => token >>> 24 == StringTable
        ? string.Intern(scope.Module.ResolveString(token))
        : scope.Module.ResolveMember(token, scope.DeclaringType?.GetGenericArguments(),
            scope.IsGenericMethod ? scope.GetGenericArguments() : null)!;

    /// <summary>
    /// The method that a virtual call on exactly that type reaches, or the same method if that is unknown.
    /// </summary>
    /// <remarks>For a string's constructor it is the static method that does the work.</remarks>
    public static MethodBase Dispatch(Type receiver, MethodBase called)
    {
        if (called is not MethodInfo method)
            return receiver.GetMethod("Ctor", Declared | BindingFlags.Static,
                Array.ConvertAll(called.GetParameters(), p => p.ParameterType)) ?? called;
        MethodInfo definition = method.IsGenericMethod ? method.GetGenericMethodDefinition() : method;
        MethodInfo? target = method.DeclaringType!.IsInterface
            ? Implementation(receiver, definition)
            : Override(receiver, definition);
        // Methods found through a derived type are not equal to those that a token names.
        if (target != null && target.ReflectedType != target.DeclaringType)
            target = (MethodInfo)MethodBase.GetMethodFromHandle(target.MethodHandle, target.DeclaringType!.TypeHandle)!;
        return target == null ? method
            : !method.IsGenericMethod ? target
            : target.GetGenericMethodDefinition().MakeGenericMethod(method.GetGenericArguments());
    }

    private static MethodInfo? Implementation(Type receiver, MethodInfo method)
    {
        Type wanted = method.DeclaringType!;
        if (receiver.IsArray && wanted.IsGenericType)
            return ArrayHelper.GetMethod(method.Name, Declared)?.MakeGenericMethod(wanted.GenericTypeArguments);

        // Without the interface itself, the class has one that converts to it by variance.
        Type owner = receiver.IsArray ? typeof(Array) : receiver;
        Type[] interfaces = owner.GetInterfaces();
        Type? found = interfaces.Contains(wanted) ? wanted
            : Array.Find(
                interfaces, other => other.HasSameMetadataDefinitionAs(wanted) && other.IsAssignableTo(wanted));
        if (found == null || owner.IsInterface)
            return null;
        InterfaceMapping map = owner.GetInterfaceMap(found);
        int slot = Array.FindIndex(map.InterfaceMethods, method.HasSameMetadataDefinitionAs);
        return slot < 0 || map.TargetMethods[slot] is not { } target ? null
            : target.IsStatic || target.IsFinal || target.DeclaringType!.IsInterface ? target : Override(owner, target);
    }

    private static MethodInfo Override(Type receiver, MethodInfo method)
    {
        // From the base down, as a covariant return type starts a new slot, which overrides the old one in turn.
        MethodInfo inherited =
            receiver.BaseType is { } parent && receiver != method.DeclaringType ? Override(parent, method) : method;
        MethodInfo slot = inherited.GetBaseDefinition();
        foreach (MethodInfo candidate in receiver.GetMethods(Declared))
        {
            if (candidate.IsVirtual && candidate.Name == method.Name &&
                (candidate.GetBaseDefinition().HasSameMetadataDefinitionAs(slot) ||
                    OverridesCovariantly(candidate, inherited)))
                return candidate;
        }
        return RenamedOverrides.Find(receiver, method, inherited) ?? inherited;
    }

    // Reflection does not say what such a method overrides, but C# makes it the nearest with its name and parameters.
    private static bool OverridesCovariantly(MethodInfo candidate, MethodInfo inherited)
    {
        if (candidate.DeclaringType == inherited.DeclaringType ||
            !candidate.IsDefined(typeof(PreserveBaseOverridesAttribute), inherit: false))
            return false;
        string[] parameters = ParametersOf(candidate);
        for (Type? type = candidate.DeclaringType!.BaseType; type != null; type = type.BaseType)
        {
            if (Array.Find(type.GetMethods(Declared),
                m => m.Name == candidate.Name && ParametersOf(m).SequenceEqual(parameters)) is { } nearest)
                return nearest.HasSameMetadataDefinitionAs(inherited);
        }
        return false;
    }

    private static string[] ParametersOf(MethodInfo method) => Array.ConvertAll(method.GetParameters(),
        p => p.ParameterType.IsGenericMethodParameter
            ? $"!!{p.ParameterType.GenericParameterPosition}"
            : p.ParameterType.ToString());
}
