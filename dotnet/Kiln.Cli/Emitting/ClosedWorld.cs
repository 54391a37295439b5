using Kiln.Cli.Finding;
using Kiln.Cli.Loading;
using Kiln.Clr;
using Kiln.Launching;

namespace Kiln.Cli.Emitting;

/// <summary>
/// A precompiled kernel cannot learn classes from its launches, so it is given all that it might meet.
/// </summary>
internal sealed class ClosedWorld(App app)
{
    private readonly Lazy<Type[]> classes = new(() =>
        [.. app.Closure().SelectMany(app.TypesOf)
            .Where(type => type is { IsAbstract: false, ContainsGenericParameters: false, IsByRefLike: false })]);

    public CompiledImage Compile(FoundKernel found, Device target)
    {
        (Oracle Oracle, Kernel Kernel) With(object[] known)
        {
            var oracle = new Oracle(found.Body, known);
            return (oracle, new Kernel(target, oracle, found.Shape));
        }

        var best = With([]);
        bool TryAdding(Type[] more)
        {
            try
            {
                best = With([.. best.Kernel.Classes, .. more]);
                return true;
            }
            catch (KernelCompileException)
            {
                return false;
            }
        }

        // A class whose code is refused may never reach the kernel, so it is left for that launch to refuse.
        void AddThoseThatRun(Type[] more)
        {
            if (TryAdding(more) || more.Length == 1)
                return;
            AddThoseThatRun(more[..(more.Length / 2)]);
            AddThoseThatRun(more[(more.Length / 2)..]);
        }

        HashSet<Type> tried = [];
        while (best.Kernel.Plan.SeesClasses &&
            best.Kernel.Plan.Heap.OpenTypes.SelectMany(ClassesOf).Where(tried.Add).ToArray() is [_, ..] more)
            AddThoseThatRun(more);
        return new CompiledImage(found, target, best.Oracle, best.Kernel);
    }

    private IEnumerable<Type> ClassesOf(Type open)
    {
        if (open == typeof(object) || open == typeof(ValueType) || open.IsAssignableTo(typeof(Delegate)))
            return [];
        Type[] collections = open is { IsInterface: true, GenericTypeArguments: [{ IsByRefLike: false } element] }
            ? [element.MakeArrayType(), typeof(List<>).MakeGenericType(element)]
            : [];
        return classes.Value.Concat(collections).Concat(open.IsAbstract ? [] : [open])
            .Where(type => type.IsAssignableTo(open));
    }
}
