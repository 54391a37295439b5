using System.Reflection;
using Kiln.Clr;
using Kiln.Tests.Library;

namespace Kiln.Sweep.Library;

/// <summary>Reads from a method's IL, and not from Kiln, whether the launch contract lets its results differ.</summary>
internal static class Reach
{
    private static readonly HashSet<string> Inexact = [.. Enum.GetNames<Transcendental>(), nameof(Math.SinCos)];

    private static readonly Dictionary<MethodBase, MethodBase[]> Calls = [];

    /// <summary>Whether it can call one of the transcendental functions.</summary>
    public static bool IsApproximate(MethodBase method)
    {
        HashSet<MethodBase> seen = [method];
        for (var pending = new Stack<MethodBase>(seen); pending.TryPop(out MethodBase? next);)
        {
            if (Inexact.Contains(next.Name) && next.GetParameters() is [var first, ..] && IsReal(first.ParameterType))
                return true;
            foreach (MethodBase callee in CallsOf(next).Where(seen.Add))
                pending.Push(callee);
        }
        return false;
    }

    private static bool IsReal(Type type) => type == typeof(float) || type == typeof(double);

    private static MethodBase[] CallsOf(MethodBase method)
    {
        if (Calls.TryGetValue(method, out MethodBase[]? known))
            return known;
        Type[]? ofMethod = method.IsGenericMethod ? method.GetGenericArguments() : null;
        return Calls[method] =
        [
            .. from instruction in IlInstruction.Decode(method.GetMethodBody()?.GetILAsByteArray())
               where instruction.NamesMethod
               let callee = method.Module.ResolveMethod(
                   instruction.Operand, method.DeclaringType!.GenericTypeArguments, ofMethod)!
               where !MakesMessage(callee)
               select callee,
        ];
    }

    private static bool MakesMessage(MethodBase method) =>
        method.Name.Contains("Throw") || method.DeclaringType!.IsAssignableTo(typeof(Exception)) ||
        (method as MethodInfo)?.ReturnType == typeof(string);
}
