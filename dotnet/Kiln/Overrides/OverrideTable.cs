using System.Diagnostics;
using System.Globalization;
using System.Reflection;

namespace Kiln.Overrides;

/// <summary>Finds the kernel code that stands in for a library method whose own IL reaches into the runtime.</summary>
/// <remarks>
/// An override has the method's name, and its parameters with `this` in front. If it is generic, it takes the
/// method's type arguments, or its class's, or else the type that the call's first operand is known to have: for an
/// array, that of its elements.
/// </remarks>
internal static class OverrideTable
{
    public static MethodInfo? Find(MethodBase method, Type? operand)
    {
        Type owner = method.DeclaringType!;
        if (owner.IsAssignableTo(typeof(Delegate)))
            return typeof(RuntimeOverrides).GetMethod(nameof(RuntimeOverrides.CheckDelegateTarget));
        if (owner == typeof(CultureInfo) && !CultureOverrides.Apply)
            return null;
        Type family = owner == typeof(Array) || owner == typeof(Buffer) ? typeof(ArrayOverrides)
            : owner == typeof(CultureInfo) ? typeof(CultureOverrides)
            : owner.Namespace == "System.Runtime.Intrinsics" ? typeof(VectorOverrides)
            : owner == typeof(Debug) ? typeof(DebugOverrides)
            : owner == typeof(Enum) ? typeof(EnumOverrides)
            : owner.Namespace == "System.Globalization" ? typeof(CasingOverrides) : typeof(RuntimeOverrides);
        Type[] parameters =
            [.. method.IsStatic ? [] : new[] { owner }, .. method.GetParameters().Select(p => p.ParameterType)];
        Type[] arguments = method.IsGenericMethod ? method.GetGenericArguments()
            : owner.IsGenericType ? owner.GenericTypeArguments
            : operand is { IsSZArray: true } ? [operand.GetElementType()!]
            : operand is { IsEnum: true } ? [operand] : [];

        foreach (MethodInfo candidate in family.GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            if (candidate.Name != method.Name ||
                (candidate.IsGenericMethod && (arguments.Length != 1 || arguments[0].IsPointer)))
                continue;
            MethodInfo found = candidate.IsGenericMethod ? candidate.MakeGenericMethod(arguments) : candidate;
            ParameterInfo[] own = found.GetParameters();
            if (own.Length == parameters.Length &&
                own.Zip(parameters).All(pair => Fits(pair.First.ParameterType, pair.Second)))
                return found;
        }
        return null;
    }

    private static bool Fits(Type own, Type wanted) => own == wanted || (!own.IsValueType && !wanted.IsValueType);
}
