using System.Numerics;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using MathNet.Numerics;

namespace Kiln.Sweep.Library;

/// <summary>A static method to call.</summary>
/// <param name="Owner">The type through which it is called.</param>
/// <param name="Method">The method of that type, or of an interface that the type implements.</param>
/// <param name="Code">What the call reaches.</param>
internal sealed record Subject(Type Owner, MethodInfo Method, MethodInfo Code)
{
    private static readonly Type[] Numbers =
    [
        typeof(sbyte), typeof(byte), typeof(short), typeof(ushort), typeof(char), typeof(int), typeof(uint),
        typeof(long), typeof(ulong), typeof(nint), typeof(nuint), typeof(Int128), typeof(UInt128), typeof(Half),
        typeof(float), typeof(double), typeof(NFloat), typeof(decimal), typeof(Complex), typeof(BigInteger),
    ];

    private static readonly Type[] Lanes = [typeof(float), typeof(int)];

    private static readonly Type[] Owners =
    [
        typeof(Math), typeof(MathF), typeof(BitOperations), typeof(BitConverter), typeof(Convert),
        typeof(System.Buffers.Binary.BinaryPrimitives), .. Numbers, typeof(Vector2), typeof(Vector3), typeof(Vector4),
        typeof(Quaternion), typeof(Plane), typeof(Matrix3x2), typeof(Matrix4x4), typeof(Vector128),
        typeof(Vector128<float>), typeof(Vector128<int>), typeof(SpecialFunctions),
    ];

    public string Name { get; } =
        $"{NameOf(Owner)}.{Method.Name}{Arguments(Method.GetGenericArguments())}" +
        $"({string.Join(", ", Method.GetParameters().Select(parameter => NameOf(parameter.ParameterType)))})" +
        (Method.Name.Contains("plicit") ? $" to {NameOf(Method.ReturnType)}" : "");

    /// <summary>The types of the values that it takes.</summary>
    public Type[] Inputs { get; } = [.. Method.GetParameters().Where(p => !p.IsOut).Select(ValueTypeOf)];

    /// <summary>The types of its result, and then of what it leaves in its ref and out parameters.</summary>
    public Type[] Outputs { get; } =
    [
        .. new[] { Method.ReturnType }.Where(type => type != typeof(void)),
        .. Method.GetParameters().Where(IsWritten).Select(ValueTypeOf),
    ];

    public bool FormatsText => Method.ReturnType == typeof(string);

    public bool IsSpecialFunction => Owner == typeof(SpecialFunctions);

    /// <summary>Whether its time or memory grows with the value of an argument.</summary>
    public bool NeedsModestInputs => IsSpecialFunction ||
        (Owner == typeof(BigInteger) && Method.Name is "Pow" or "op_LeftShift" or "op_RightShift"
            or "op_UnsignedRightShift");

    /// <summary>Every method of the numeric types whose parameters are plain values, in a fixed order.</summary>
    public static IEnumerable<Subject> All => Owners.SelectMany(owner => MethodsOf(owner)
        .SelectMany(Instantiate).Where(subject => subject.IsPlain).OrderBy(s => s.Name, StringComparer.Ordinal));

    private bool IsPlain => Inputs.All(IsPlainValue) && Outputs.Length > 0 && Outputs.All(type =>
        IsPlainValue(type) || type == typeof(string) || (type.IsSZArray && IsPlainValue(type.GetElementType()!)));

    public static Type ValueTypeOf(ParameterInfo parameter) =>
        parameter.ParameterType.IsByRef ? parameter.ParameterType.GetElementType()! : parameter.ParameterType;

    public static bool IsWritten(ParameterInfo parameter) => parameter.ParameterType.IsByRef && !parameter.IsIn;

    public static FieldInfo[] FieldsOf(Type type) =>
        type.GetFields(BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic);

    private static bool IsPlainValue(Type type) => type.IsPrimitive || type == typeof(BigInteger) ||
        (type.IsValueType && !type.IsByRefLike && type != typeof(DateTime) &&
            FieldsOf(type).All(field => IsPlainValue(field.FieldType)));

    private static IEnumerable<Subject> MethodsOf(Type owner)
    {
        // A method that takes a reference to a vector's first element reads or writes the elements after it too.
        IEnumerable<Subject> own = owner.GetMethods(BindingFlags.Public | BindingFlags.Static)
            .Where(method => !method.Name.EndsWith("Unsafe", StringComparison.Ordinal))
            .Select(method => new Subject(owner, method, method));

        // Explicit implementations, and the defaults that the interfaces of generic math bring.
        return own.Concat(
            from contract in owner.GetInterfaces()
            where contract.IsVisible
            let map = owner.GetInterfaceMap(contract)
            from pair in map.InterfaceMethods.Zip(map.TargetMethods)
            where pair.First is { IsStatic: true, IsPublic: true, IsVirtual: true }
            where !pair.Second.IsPublic || pair.Second.DeclaringType != owner
            select new Subject(owner, pair.First, pair.Second));
    }

    private static IEnumerable<Subject> Instantiate(Subject subject)
    {
        if (!subject.Method.IsGenericMethodDefinition)
            return [subject];
        int count = subject.Method.GetGenericArguments().Length;
        return (subject.Owner == typeof(Vector128) ? Lanes : Numbers)
            .Select(type => subject.With([.. Enumerable.Repeat(type, count)])).OfType<Subject>();
    }

    /// <summary>Null if the arguments break a constraint, which only the attempt tells.</summary>
    private Subject? With(Type[] arguments)
    {
        try
        {
            return new(Owner, Method.MakeGenericMethod(arguments), Code.MakeGenericMethod(arguments));
        }
        catch (ArgumentException)
        {
            return null;
        }
    }

    private static string NameOf(Type type) => type.Name.Split('`')[0] + Arguments(type.GenericTypeArguments);

    private static string Arguments(Type[] types) =>
        types.Length == 0 ? "" : $"<{string.Join(", ", types.Select(NameOf))}>";
}
