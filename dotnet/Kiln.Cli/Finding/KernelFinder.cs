using System.Collections.Immutable;
using System.Reflection;
using Kiln.Cli.Loading;
using Kiln.Clr;
using Kiln.Launching;
using Kiln.Precompiled;
using Kiln.Structs;

namespace Kiln.Cli.Finding;

/// <summary>Finds a program's struct kernels, and the lambdas that it hands straight to Kiln.</summary>
internal static class KernelFinder
{
    /// <summary>Small, so that it breaks no limit which the real size would keep.</summary>
    private static readonly (int, int, int) StandInSize = (2, 1, 1);

    private static readonly Form[] Forms =
    [
        new(typeof(Action<int>), typeof(IKernel), typeof(Body1D<>), Rank: 1),
        new(typeof(Action<long>), typeof(IKernel64), typeof(Body64<>), Rank: 1),
        new(typeof(Action<int, int>), typeof(IKernel2D), typeof(Body2D<>), Rank: 2),
        new(typeof(Action<int, int, int>), typeof(IKernel3D), typeof(Body3D<>), Rank: 3),
        new(typeof(Action<Group>), typeof(IGroupKernel), typeof(GroupBody1D<>), Rank: 1, HasGroups: true),
        new(typeof(Action<Group2D>), typeof(IGroupKernel2D), typeof(GroupBody2D<>), Rank: 2, HasGroups: true),
        new(typeof(Action<Group3D>), typeof(IGroupKernel3D), typeof(GroupBody3D<>), Rank: 3, HasGroups: true),
    ];

    public static List<FoundKernel> Find(App app, IEnumerable<Assembly> assemblies)
    {
        var walk = new CodeWalk(app);
        List<FoundKernel> found = [.. walk.CallsOfKiln(assemblies).SelectMany(KernelsOf)];
        HashSet<Type?> launched = [.. found.Select(kernel => kernel.Body.DeclaringType)];
        foreach (Type type in walk.Types.Where(type => type is { IsValueType: true, IsByRefLike: false }))
        {
            found.AddRange(Forms.Where(form => type.IsAssignableTo(form.Interface))
                .Select(form => OfStruct(type, form, size: null))
                .Where(kernel => !launched.Contains(kernel.Body.DeclaringType)));
        }
        return [.. found.Where(kernel => app.Owns(kernel.Source)).Distinct()
            .OrderBy(kernel => kernel.Position.File, StringComparer.Ordinal).ThenBy(kernel => kernel.Position.Line)];
    }

    private static IEnumerable<FoundKernel> KernelsOf(Call call)
    {
        // Of `Device.Gpu ?? Device.Cpu` only one side is named, and the other may be any device.
        string?[] devices =
            [.. call.Operands.Take(1).SelectMany(receiver => receiver).Select(device => (device as NamedDevice)?.Id)];
        // Any code runs on the debug device. Kiln's structs, such as a group or a matrix tile, live in kernels, and
        // the lambdas that they get are part of those.
        if (devices is ["debug"] || call.Method.Name.StartsWith("Inspect", StringComparison.Ordinal) ||
            call.Method.DeclaringType!.IsValueType)
            return [];
        bool isForCpu = devices.Length > 0 && !devices.Contains(null);
        return Launched(call).Select(kernel => kernel with { IsForCpu = isForCpu });
    }

    private static IEnumerable<FoundKernel> Launched(Call call)
    {
        ParameterInfo[] parameters = call.Method.GetParameters();
        ImmutableHashSet<object> Argument(ParameterInfo parameter) =>
            call.Operands[^parameters.Length..][parameter.Position];
        (int, int, int)?[] sizes = Array.Find(parameters, parameter => parameter.Name == "groupSize") is { } groupSize
            ? [.. Argument(groupSize).Select(SizeOf)]
            : [null];

        bool isLaunch = call.Method.Name is nameof(Device.For) or nameof(Device.Launch);
        if (isLaunch && call.Method is MethodInfo { IsGenericMethod: true } generic)
        {
            Type[] constraints =
                generic.GetGenericMethodDefinition().GetGenericArguments()[0].GetGenericParameterConstraints();
            return from form in Forms
                   where constraints.Contains(form.Interface)
                   from size in sizes
                   select OfStruct(generic.GetGenericArguments()[0], form, size);
        }
        return from parameter in parameters
               from lambda in Argument(parameter).OfType<DelegateClass>()
               from size in sizes
               let form = isLaunch ? Array.Find(Forms, form => form.Delegate == lambda.Type) : null
               let kernel = form != null ? form.Kernel(lambda.Method!, lambda.Method!, size) : Probe(lambda)
               where kernel != null
               select kernel;
    }

    private static (int, int, int)? SizeOf(object value) =>
        (value is int items ? (items, 1, 1) : value)
            is ValueTuple<int, int, int> { Item1: > 0, Item2: > 0, Item3: > 0 } size &&
        Math.BigMul((long)size.Item1 * size.Item2, size.Item3) <= Device.Cpu.Capabilities.MaxGroupSize ? size : null;

    private static FoundKernel? Probe(DelegateClass lambda) => Probes.For(lambda.Type) is { } probe
        ? new FoundKernel(lambda.Method!, probe.GetMethod("Run")!, Extent.Of(1)) { Probed = lambda }
        : null;

    private static FoundKernel OfStruct(Type type, Form form, (int, int, int)? size)
    {
        var execute = (MethodInfo)Methods.Dispatch(type, form.Interface.GetMethod(nameof(IKernel.Execute))!);
        MethodInfo run =
            form.Body.MakeGenericType(type).GetMethod("Run", BindingFlags.Instance | BindingFlags.NonPublic)!;
        return form.Kernel(execute, run, size) with { Struct = type };
    }

    /// <summary>One way to index a launch.</summary>
    private sealed record Form(Type Delegate, Type Interface, Type Body, int Rank, bool HasGroups = false)
    {
        public FoundKernel Kernel(MethodInfo source, MethodInfo body, (int, int, int)? size) => new(
            source, body, HasGroups
                ? Extent.OfGroups(Device.Cpu, (1, 1, 1), size ?? StandInSize, Rank)
                : new Extent(1, 1, 1, Rank, IsLong: Interface == typeof(IKernel64)))
        {
            HasUnknownSize = HasGroups && size == null,
        };
    }
}
