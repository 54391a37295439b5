using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using Kiln.Clr;
using Kiln.Interop;
using Kiln.Launching;
using Kiln.Precompiled;

namespace Kiln.Cli.Emitting;

/// <summary>Writes the assembly that offers a program's kernels to <see cref="Catalogue"/>.</summary>
internal sealed class PrecompiledAssembly
{
    private const MethodAttributes Static = MethodAttributes.Public | MethodAttributes.Static;

    private readonly PersistedAssemblyBuilder assembly =
        new(new AssemblyName(Catalogue.AssemblyName), typeof(object).Assembly);
    private readonly HashSet<Assembly> used = [typeof(Device).Assembly];
    private readonly TypeBuilder type;
    private readonly ILGenerator offers;
    private int members;

    public PrecompiledAssembly()
    {
        type = assembly.DefineDynamicModule(Catalogue.AssemblyName)
            .DefineType(Catalogue.TypeName, TypeAttributes.Public | TypeAttributes.Sealed);
        offers = type.DefineMethod(Catalogue.MethodName, Static).GetILGenerator();
    }

    public void Add(CompiledImage image)
    {
        Kernel kernel = image.Kernel;
        used.UnionWith(kernel.Handles.All.OfType<MemberInfo>().Select(member => member.Module.Assembly));

        PushType(offers, image.Found.Body.DeclaringType!);
        offers.Emit(OpCodes.Ldstr, image.Target.KindName);
        offers.Emit(OpCodes.Ldstr, Catalogue.Describe(image.Request));
        PushDelegate<Action<KernelImage>>(offers, il => Fill(il, image.Oracle, kernel, image.Bytes));
        offers.Emit(OpCodes.Call, typeof(Catalogue).GetMethod(nameof(Catalogue.Offer))!);
    }

    public void Save(string path)
    {
        offers.Emit(OpCodes.Ret);
        type.CreateType();
        foreach (Assembly other in used)
            assembly.SetCustomAttribute(
                new(typeof(IgnoresAccessChecksToAttribute).GetConstructors().Single(), [other.GetName().Name]));
        assembly.Save(path);
    }

    private static void PushType(ILGenerator il, Type pushed)
    {
        il.Emit(OpCodes.Ldtoken, pushed);
        il.Emit(OpCodes.Call, typeof(Type).GetMethod(nameof(Type.GetTypeFromHandle))!);
    }

    private static void CallImage(ILGenerator il, string name) =>
        il.Emit(OpCodes.Call, typeof(KernelImage).GetMethod(name)!);

    private void Fill(ILGenerator il, Oracle oracle, Kernel kernel, byte[] image)
    {
        void Add(string name, Action pushArguments)
        {
            il.Emit(OpCodes.Ldarg_0);
            pushArguments();
            CallImage(il, name);
        }

        foreach (Type initialized in oracle.Initialized.Where(initialized => !Types.IsLibrary(initialized)))
        {
            il.Emit(OpCodes.Ldtoken, initialized);
            il.Emit(OpCodes.Call, typeof(RuntimeHelpers).GetMethod(nameof(RuntimeHelpers.RunClassConstructor))!);
        }

        if (ImageContents.CountsOnInvariantCulture(kernel))
            CallImage(il, nameof(KernelImage.RequireInvariantCulture));

        var sites = Enumerable.Range(0, (int)Native.SiteCount(kernel.Handle))
            .Select(site => FaultSite.Read(kernel, (uint)site)).ToList();
        foreach ((int number, (SiteKind kind, string trace, HostThrow? rest)) in sites.Index())
        {
            Add(nameof(KernelImage.AddSite), () =>
            {
                il.Emit(OpCodes.Ldc_I4, number);
                il.Emit(OpCodes.Ldc_I4, (int)kind);
                il.Emit(OpCodes.Ldstr, trace);
                PushDelegate<HostThrow.Rest>(il, rest == null ? null : rest.Emit);
            });
        }

        var contents = new ImageContents(kernel, namesClasses: sites.Exists(site => site.Kind == SiteKind.InvalidCast));
        foreach (FieldInfo field in contents.Shapes)
        {
            PushField(il, field);
            il.Emit(OpCodes.Pop);
        }
        // The last one marks where the numbers of the classes that launches meet begin.
        foreach (int handle in Enumerable.Range(1, kernel.Handles.Count))
        {
            object? value = contents.Needed.Contains(kernel.Handles[handle]) ? kernel.Handles[handle] : null;
            if (value == null && handle < kernel.Handles.Count)
                continue;
            Add(nameof(KernelImage.AddHandle), () =>
            {
                il.Emit(OpCodes.Ldc_I4, handle);
                Push(il, value, oracle.Evaluated.Find(known => known.Handle == handle).Source);
            });
        }
        foreach (Type known in kernel.Classes.Cast<Type>())
            Add(nameof(KernelImage.AddClass), () => PushType(il, known));

        Add(nameof(KernelImage.SetCode), () =>
        {
            il.Emit(OpCodes.Ldsflda, type.DefineInitializedData($"Image{members++}", image, FieldAttributes.Private));
            il.Emit(OpCodes.Conv_U);
            il.Emit(OpCodes.Ldc_I4, image.Length);
        });
        il.Emit(OpCodes.Ret);
    }

    private void Push(ILGenerator il, object? value, MemberInfo? source)
    {
        switch (value)
        {
            case null: il.Emit(OpCodes.Ldnull); break;
            case object when source is FieldInfo field: il.Emit(OpCodes.Ldsfld, field); break;
            case object when source is MethodInfo getter: il.Emit(OpCodes.Call, getter); break;
            case string text: il.Emit(OpCodes.Ldstr, text); break;
            case FieldInfo field: PushField(il, field); break;
            case Type { IsValueType: true } known when known != typeof(void) && !known.IsByRefLike:
                il.Emit(OpCodes.Ldtoken, known);
                il.Emit(OpCodes.Ldc_I4, RuntimeHelpers.SizeOf(known.TypeHandle));
                CallImage(il, nameof(KernelImage.Struct));
                break;
            default: PushType(il, (Type)value); break;
        }
    }

    private void PushField(ILGenerator il, FieldInfo field)
    {
        if (field.DeclaringType == typeof(Delegate))
        {
            CallImage(il, "get_" + nameof(KernelImage.AbsentField));
            return;
        }
        il.Emit(OpCodes.Ldtoken, field);
        il.Emit(OpCodes.Ldtoken, field.DeclaringType!);
        if (field.IsStatic)
        {
            PushDelegate<Fields.StaticAddress>(il, accessor => Fields.EmitAccessor(accessor, field));
            CallImage(il, nameof(KernelImage.Static));
            return;
        }
        PushDelegate<Func<nint, nint>>(il, accessor => Fields.EmitAccessor(accessor, field));
        il.Emit(OpCodes.Ldc_I4, field.DeclaringType!.IsValueType ? Fields.OffsetOf(field) : 0);
        CallImage(il, nameof(KernelImage.Field));
    }

    /// <summary>Pushes null, or a delegate of a new static method.</summary>
    private void PushDelegate<T>(ILGenerator il, Action<ILGenerator>? writeBody) where T : Delegate
    {
        il.Emit(OpCodes.Ldnull);
        if (writeBody == null)
            return;
        MethodInfo invoke = typeof(T).GetMethod(nameof(Action.Invoke))!;
        MethodBuilder method = type.DefineMethod(
            $"Part{members++}", Static, invoke.ReturnType,
            Array.ConvertAll(invoke.GetParameters(), p => p.ParameterType));
        writeBody(method.GetILGenerator());
        il.Emit(OpCodes.Ldftn, method);
        il.Emit(OpCodes.Newobj, typeof(T).GetConstructors().Single());
    }
}
