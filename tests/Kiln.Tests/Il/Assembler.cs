using System.Reflection;
using System.Reflection.Emit;

namespace Kiln.Tests.Il;

/// <summary>Writes an assembly from lists of IL, for code that no C# compiler emits.</summary>
/// <remarks>
/// A list holds opcodes, each followed by its operand, and other lists. A string on its own is a label, which a branch
/// names with an equal string. A type on its own declares the next local.
/// </remarks>
internal sealed class Assembler
{
    public const MethodAttributes Virtual = MethodAttributes.Public | MethodAttributes.Virtual;

    private readonly PersistedAssemblyBuilder assembly = new(new($"Il{Guid.NewGuid():N}"), typeof(object).Assembly);
    private readonly List<TypeBuilder> types = [];
    private readonly ModuleBuilder module;

    public Assembler()
    {
        module = assembly.DefineDynamicModule("Il");
        Main = Class();
    }

    /// <summary>Holds the static methods.</summary>
    public TypeBuilder Main { get; }

    public static Action<ILGenerator> Try => il => il.BeginExceptionBlock();

    public static Action<ILGenerator> Fault => il => il.BeginFaultBlock();

    public static Action<ILGenerator> Finally => il => il.BeginFinallyBlock();

    public static Action<ILGenerator> End => il => il.EndExceptionBlock();

    public static Action<ILGenerator> Catch<T>() => il => il.BeginCatchBlock(typeof(T));

    public static MethodBuilder Method(
        TypeBuilder owner, string name, MethodAttributes kind, Type? result, Type[] parameters, params object[] code)
    {
        MethodBuilder method = owner.DefineMethod(name, kind, result, parameters);
        Write(method.GetILGenerator(), code);
        return method;
    }

    /// <summary>Gives the class a constructor that does nothing, and the code that calls it.</summary>
    public static object[] New(TypeBuilder type)
    {
        var constructor = type.DefineConstructor(MethodAttributes.Public, CallingConventions.Standard, []);
        Write(constructor.GetILGenerator(), OpCodes.Ret);
        return [OpCodes.Newobj, constructor];
    }

    public static void Write(ILGenerator il, params object[] code)
    {
        Dictionary<string, Label> labels = [];
        Label Named(string name) => labels.TryGetValue(name, out Label label) ? label : labels[name] = il.DefineLabel();

        var items = new Queue<object>(Flatten(code));
        while (items.TryDequeue(out object? item))
        {
            switch (item)
            {
                case string name: il.MarkLabel(Named(name)); break;
                case Type local: il.DeclareLocal(local); break;
                case Action<ILGenerator> block: block(il); break;
                case OpCode { OperandType: OperandType.InlineNone } op: il.Emit(op); break;
                case OpCode { OperandType: OperandType.InlineBrTarget } op:
                    il.Emit(op, Named((string)items.Dequeue()));
                    break;
                case OpCode { OperandType: OperandType.InlineSwitch } op:
                    il.Emit(op, [.. ((string)items.Dequeue()).Split(' ').Select(Named)]);
                    break;
                default: Emit(il, (OpCode)item, items.Dequeue()); break;
            }
        }
    }

    public TypeBuilder Class(Type? parent = null)
    {
        TypeAttributes isSealed = parent == typeof(ValueType) ? TypeAttributes.Sealed : default;
        types.Add(module.DefineType($"Class{types.Count}", TypeAttributes.Public | isSealed, parent));
        return types[^1];
    }

    public MethodBuilder Static(Type? result, Type[] parameters, params object[] code) => Method(
        Main, $"Method{Guid.NewGuid():N}", MethodAttributes.Public | MethodAttributes.Static, result, parameters, code);

    /// <summary>Ends the assembly, and gives the loaded form of one of its types.</summary>
    public Type Load(TypeBuilder type)
    {
        types.ForEach(each => each.CreateType());
        using var image = new MemoryStream();
        assembly.Save(image);
        return Assembly.Load(image.ToArray()).GetType(type.Name)!;
    }

    /// <summary>Ends the assembly with a static method that has the delegate's signature.</summary>
    public T Load<T>(params object[] code) where T : Delegate
    {
        MethodInfo invoke = typeof(T).GetMethod(nameof(Action.Invoke))!;
        string name = Static(invoke.ReturnType, [.. invoke.GetParameters().Select(p => p.ParameterType)], code).Name;
        return Load(Main).GetMethod(name)!.CreateDelegate<T>();
    }

    private static IEnumerable<object> Flatten(object item) =>
        item is System.Collections.IEnumerable list and not string ? list.Cast<object>().SelectMany(Flatten) : [item];

    private static void Emit(ILGenerator il, OpCode op, object operand)
    {
        switch (operand)
        {
            case int number when op.OperandType == OperandType.InlineVar: il.Emit(op, (short)number); break;
            case int number when op.OperandType == OperandType.ShortInlineI: il.Emit(op, (byte)number); break;
            case int number: il.Emit(op, number); break;
            case long number: il.Emit(op, number); break;
            case float number: il.Emit(op, number); break;
            case double number: il.Emit(op, number); break;
            case string text: il.Emit(op, text); break;
            case Type type: il.Emit(op, type); break;
            case FieldInfo field: il.Emit(op, field); break;
            case ConstructorInfo constructor: il.Emit(op, constructor); break;
            default: il.Emit(op, (MethodInfo)operand); break;
        }
    }
}
