using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Kiln.Precompiled;

#pragma warning disable CS8500 // A TypedReference starts with the address that it holds.

namespace Kiln.Clr;

/// <summary>Finds where the runtime has put a field.</summary>
internal static unsafe class Fields
{
    public delegate ref byte StaticAddress();

    public delegate ref byte InstanceAddress(object instance);

    /// <summary>The first byte of an object's fields.</summary>
    public static ref byte DataOf(object instance) => ref Unsafe.As<StrongBox<byte>>(instance).Value;

    /// <summary>The distance of an instance field from the first byte of its object's or struct's fields.</summary>
    public static int OffsetOf(FieldInfo field)
    {
        if (KernelImage.IsOn && KernelImage.Offsets.TryGetValue(field, out int offset))
            return offset;
        HotReload.RequireInPlace(field);

        // Measuring an instance is ten times quicker than compiling a method, but not every type has a harmless one.
        Type owner = field.DeclaringType!;
        bool hasInstance = !owner.IsAbstract && !owner.IsByRefLike && Nullable.GetUnderlyingType(owner) == null &&
            (owner.IsValueType || owner.BaseType == typeof(object)) &&
            (owner.Attributes & TypeAttributes.BeforeFieldInit) != 0 &&
            owner != typeof(string) && !field.FieldType.IsPointer && !field.FieldType.IsFunctionPointer;
        return hasInstance
            ? Measure(field, RuntimeHelpers.GetUninitializedObject(owner))
            : OffsetBy(Accessor<Func<nint, nint>>(field), owner);
    }

    /// <summary>Statics can move, so the address is asked for at each launch.</summary>
    public static StaticAddress AddressOf(FieldInfo field) =>
        KernelImage.IsOn && KernelImage.Statics.TryGetValue(field, out StaticAddress? known)
            ? known
            : Accessor<StaticAddress>(field);

    /// <summary>For a field that has no offset, as hot reload has added it.</summary>
    public static InstanceAddress AddressWithin(FieldInfo field)
    {
        var method = new DynamicMethod(
            "AddressOfField", typeof(byte).MakeByRefType(), [typeof(object)], typeof(Fields).Module,
            skipVisibility: true);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Ldflda, field);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<InstanceAddress>();
    }

    /// <summary>
    /// Writes a <see cref="StaticAddress"/>, or a function from an instance's address to its field's.
    /// </summary>
    public static void EmitAccessor(ILGenerator il, FieldInfo field)
    {
        if (field.IsStatic)
        {
            il.Emit(OpCodes.Ldsflda, field);
        }
        else
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldflda, field);
            il.Emit(OpCodes.Conv_U);
        }
        il.Emit(OpCodes.Ret);
    }

    public static int OffsetBy(Func<nint, nint> accessor, Type owner)
    {
        // Any readable address stands in for the instance. An object's fields follow the pointer to its type.
        long instance = 0;
        return (int)(accessor((nint)(&instance)) - (nint)(&instance)) - (owner.IsValueType ? 0 : sizeof(nint));
    }

    /// <summary>The value of a read-only static, or null while its class's constructor may still change it.</summary>
    public static object? FinalValue(FieldInfo field)
    {
        // Without a written constructor, each field is set once.
        bool mayChange = field.DeclaringType is { } owner && (owner.Attributes & TypeAttributes.BeforeFieldInit) == 0 &&
            !Types.IsLibrary(owner) && owner.TypeInitializer is { } constructor && IsRunning(constructor);
        return mayChange ? null : field.GetValue(null);
    }

    public static byte[] ConstantData(FieldInfo field)
    {
        var data = new byte[RuntimeHelpers.SizeOf(field.FieldType.TypeHandle)];
        RuntimeHelpers.InitializeArray(data, field.FieldHandle);
        return data;
    }

    private static bool IsRunning(MethodBase method) => Array.Exists(new StackTrace().GetFrames(),
        frame => frame.GetMethod() is ConstructorInfo running && running.HasSameMetadataDefinitionAs(method));

    private static int Measure(FieldInfo field, object instance)
    {
        GC.SuppressFinalize(instance);
        fixed (byte* data = &DataOf(instance))
        {
            TypedReference reference = TypedReference.MakeTypedReference(instance, [field]);
            return (int)(*(byte**)&reference - data);
        }
    }

    private static T Accessor<T>(FieldInfo field) where T : Delegate
    {
        var method = new DynamicMethod(
            "AddressOfField", field.IsStatic ? typeof(byte).MakeByRefType() : typeof(nint),
            field.IsStatic ? [] : [typeof(nint)], typeof(Fields).Module, skipVisibility: true);
        EmitAccessor(method.GetILGenerator(), field);
        return method.CreateDelegate<T>();
    }
}
