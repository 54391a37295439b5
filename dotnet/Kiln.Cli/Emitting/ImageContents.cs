using System.Reflection;
using Kiln.Clr;
using Kiln.Heap;
using Kiln.Launching;
using Kiln.Overrides;

namespace Kiln.Cli.Emitting;

/// <summary>Picks, among all that the compiler asked about, what a precompiled kernel's launches need.</summary>
internal sealed class ImageContents
{
    private const BindingFlags Declared =
        BindingFlags.DeclaredOnly | BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    public ImageContents(Kernel kernel, bool namesClasses)
    {
        Plan plan = kernel.Plan;
        Plan.Step[] steps = [.. plan.Nodes, .. plan.Slots];
        Needed.UnionWith(steps.Select(step => step.FieldInfo ?? step.Literal).OfType<object>());
        object[] asked = [.. kernel.Handles.All];

        // The code holds the offsets in the user's structs, so launches make sure that they are the same.
        Needed.UnionWith(
            asked.OfType<FieldInfo>().Where(field => !field.IsStatic && IsUsersStruct(field.DeclaringType!)));
        Needed.UnionWith(asked.OfType<Type>().Where(IsUsersStruct));
        if (namesClasses || plan.SeesClasses)
            Needed.UnionWith(asked.OfType<Type>().Where(IsInEveryRuntime));
        if (!plan.SeesClasses)
            return;

        FieldInfo[] fields =
            [.. plan.Heap.Fields.Select(field => field.Info), .. plan.Heap.Statics.Select(field => field.Info)];
        Needed.UnionWith([.. fields, .. plan.Heap.OpenTypes, .. plan.Heap.ElementTypes]);
        foreach (Type type in fields.Select(field => field.FieldType).Concat(plan.Heap.ElementTypes))
            KeepShape(type);
    }

    /// <summary>Types, fields and literal objects.</summary>
    public HashSet<object> Needed { get; } = [];

    /// <summary>
    /// Fields that <see cref="ValueShape"/> must find by reflection, whether or not they have a handle.
    /// </summary>
    public HashSet<FieldInfo> Shapes { get; } = [];

    /// <summary>This tool runs in the invariant globalization mode, and the program may not.</summary>
    public static bool CountsOnInvariantCulture(Kernel kernel) =>
        kernel.Handles.All.OfType<MethodInfo>().Any(method => method.DeclaringType == typeof(CultureOverrides) ||
            method.DeclaringType?.FullName == "System.Globalization.GlobalizationMode");

    private static bool IsUsersStruct(Type type) =>
        type is { IsValueType: true, IsEnum: false, IsByRefLike: false } && !Types.IsLibrary(type) &&
            IsInEveryRuntime(type);

    /// <summary>NativeAOT has a core library of its own, with other internals.</summary>
    private static bool IsInEveryRuntime(Type type) => type.IsArray
        ? IsInEveryRuntime(type.GetElementType()!)
        : type is { HasElementType: false, IsFunctionPointer: false, ContainsGenericParameters: false } &&
            type.GenericTypeArguments.All(IsInEveryRuntime) &&
            (type.Assembly != typeof(object).Assembly ||
                (type.IsGenericType ? type.GetGenericTypeDefinition() : type).IsVisible);

    private void KeepShape(Type type)
    {
        if (Types.KindOf(type) != TypeKind.Struct)
            return;
        foreach (FieldInfo field in type.GetFields(Declared))
        {
            if (ValueShape.Of(field.FieldType).References.Length > 0 && Shapes.Add(field))
                KeepShape(field.FieldType);
        }
    }
}
