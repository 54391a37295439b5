using System.Reflection.Emit;
using System.Runtime.InteropServices;
using Kiln.Bench.Workloads;

namespace Kiln.Bench.Contenders;

/// <summary>
/// The tuned ports in bench/ispc, built for one gang width. A port takes a range of items (of rows, in 2D) and then
/// the launch's arguments, structs by pointer.
/// </summary>
internal sealed class IspcContender(string path) : PortableContender("ISPC")
{
    private readonly nint library = NativeLibrary.Load(path);

    public override Placement Place<T>(T[] array)
    {
        T[] copy = GC.AllocateUninitializedArray<T>(array.Length, pinned: true);
        array.CopyTo(copy);
        return new(Marshal.UnsafeAddrOfPinnedArrayElement(copy, 0), () => copy);
    }

    public override Action Bind(Launch launch, OrderedDictionary<string, object> arguments)
    {
        // Every port has its own signature, so the call is generated.
        var call = new DynamicMethod(launch.Name, typeof(void), [typeof(object[]), typeof(int), typeof(int)]);
        object[] values =
        [
            .. arguments.Values.Select(value => value.GetType().IsPrimitive ? value : PinnedArguments.AddressOf(value)),
            NativeLibrary.GetExport(library, launch.Name),
        ];
        ILGenerator il = call.GetILGenerator();
        il.Emit(OpCodes.Ldarg_1);
        il.Emit(OpCodes.Ldarg_2);
        foreach (var (index, value) in values.Index())
        {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldc_I4, index);
            il.Emit(OpCodes.Ldelem_Ref);
            il.Emit(OpCodes.Unbox_Any, value.GetType());
        }
        il.EmitCalli(OpCodes.Calli, CallingConvention.Cdecl, typeof(void),
            [typeof(int), typeof(int), .. Type.GetTypeArray(values[..^1])]);
        il.Emit(OpCodes.Ret);

        var range = call.CreateDelegate<Action<int, int>>(values);
        return () => ParallelContender.ForRanges(launch.Height ?? launch.Width, range);
    }
}
