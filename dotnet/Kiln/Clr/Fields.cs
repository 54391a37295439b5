using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;

#pragma warning disable CS8500 // A TypedReference starts with the address that it holds.

namespace Kiln.Clr;

/// <summary>Finds where the runtime has put a field.</summary>
internal static unsafe class Fields
{
    public delegate ref byte StaticAddress();

    /// <summary>The first byte of an object's fields.</summary>
    public static ref byte DataOf(object instance) => ref Unsafe.As<StrongBox<byte>>(instance).Value;

    /// <summary>The distance of an instance field from the first byte of its object's or struct's fields.</summary>
    public static int OffsetOf(FieldInfo field)
    {
        // Measuring an instance is ten times quicker than compiling a method, but not every type has a harmless one.
        Type owner = field.DeclaringType!;
        bool hasInstance = !owner.IsAbstract && !owner.IsByRefLike && Nullable.GetUnderlyingType(owner) == null &&
            (owner.IsValueType || owner.BaseType == typeof(object)) && (owner.Attributes & TypeAttributes.BeforeFieldInit) != 0 &&
            owner != typeof(string) && !field.FieldType.IsPointer && !field.FieldType.IsFunctionPointer;
        return hasInstance ? Measure(field, RuntimeHelpers.GetUninitializedObject(owner)) : Compute(field, owner);
    }

    /// <summary>Statics can move, so the address is asked for at each launch.</summary>
    public static StaticAddress AddressOf(FieldInfo field)
    {
        DynamicMethod method = Define(typeof(byte).MakeByRefType(), []);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldsflda, field);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<StaticAddress>();
    }

    public static byte[] ConstantData(FieldInfo field)
    {
        var data = new byte[RuntimeHelpers.SizeOf(field.FieldType.TypeHandle)];
        RuntimeHelpers.InitializeArray(data, field.FieldHandle);
        return data;
    }

    private static int Measure(FieldInfo field, object instance)
    {
        GC.SuppressFinalize(instance);
        fixed (byte* data = &DataOf(instance))
        {
            TypedReference reference = TypedReference.MakeTypedReference(instance, [field]);
            return (int)(*(byte**)&reference - data);
        }
    }

    private static int Compute(FieldInfo field, Type owner)
    {
        DynamicMethod method = Define(typeof(nint), [typeof(nint)]);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldflda, field);
        il.Emit(OpCodes.Conv_U);
        il.Emit(OpCodes.Ret);

        // Any readable address stands in for the instance. An object's fields follow the pointer to its type.
        long instance = 0;
        nint address = method.CreateDelegate<Func<nint, nint>>()((nint)(&instance));
        return (int)(address - (nint)(&instance)) - (owner.IsValueType ? 0 : sizeof(nint));
    }

    private static DynamicMethod Define(Type result, Type[] parameters) =>
        new("AddressOfField", result, parameters, typeof(Fields).Module, skipVisibility: true);
}
