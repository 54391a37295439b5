using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

namespace Kiln.Clr;

internal static class Methods
{
    private const int StringTable = 0x70;

    /// <summary>Null for a method without IL, or one that was made at run time and does not give its own.</summary>
    public static MethodBody? BodyOf(MethodBase method) => method is DynamicMethod ? null : method.GetMethodBody();

    /// <summary>The string, type, field or method that a token in the IL of <paramref name="scope"/> names.</summary>
    public static object Resolve(MethodBase scope, int token) => token >>> 24 == StringTable
        ? string.Intern(scope.Module.ResolveString(token))
        : scope.Module.ResolveMember(token, scope.DeclaringType?.GenericTypeArguments, scope.IsGenericMethod ? scope.GetGenericArguments() : null)!;

    /// <summary>The method that a virtual call on exactly that type reaches, or the same method if that is unknown.</summary>
    public static MethodInfo Dispatch(Type receiver, MethodInfo method)
    {
        MethodInfo definition = method.IsGenericMethod ? method.GetGenericMethodDefinition() : method;
        MethodInfo? target = method.DeclaringType!.IsInterface ? Implementation(receiver, definition) : Override(receiver, definition);
        return target == null ? method : method.IsGenericMethod ? target.MakeGenericMethod(method.GetGenericArguments()) : target;
    }

    private static MethodInfo? Implementation(Type receiver, MethodInfo method)
    {
        if (receiver.IsArray || receiver.IsInterface || Array.IndexOf(receiver.GetInterfaces(), method.DeclaringType) < 0)
            return null;
        InterfaceMapping map = receiver.GetInterfaceMap(method.DeclaringType!);
        int slot = Array.FindIndex(map.InterfaceMethods, method.HasSameMetadataDefinitionAs);
        return slot < 0 ? null : map.TargetMethods[slot];
    }

    private static MethodInfo? Override(Type receiver, MethodInfo method)
    {
        const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
        MethodInfo root = method.GetBaseDefinition();
        for (Type? type = receiver; type != null; type = type.BaseType)
        {
            foreach (MethodInfo candidate in type.GetMember(method.Name, MemberTypes.Method, Declared).Cast<MethodInfo>())
            {
                if (candidate.GetBaseDefinition().HasSameMetadataDefinitionAs(root))
                    return candidate;
                // Reflection does not say what a method with a covariant return type overrides.
                if (candidate.IsDefined(typeof(PreserveBaseOverridesAttribute)))
                    return null;
            }
        }
        return null;
    }
}
