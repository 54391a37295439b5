using System.Reflection;

namespace Kiln.Clr;

/// <summary>
/// To a kernel, delegates with different methods are of different classes, and a call dispatches on that.
/// </summary>
/// <param name="Type">The delegate type.</param>
/// <param name="Method">Null for several delegates combined.</param>
/// <param name="IsVirtual">Whether the target's class may override the method.</param>
internal sealed record DelegateClass(Type Type, MethodInfo? Method, bool IsVirtual = false)
{
    /// <summary>The class of any object: a DelegateClass or a Type.</summary>
    public static object Of(object instance) =>
        instance is Delegate call
            ? new DelegateClass(call.GetType(), call.HasSingleTarget ? call.Method : null)
            : instance.GetType();
}
