namespace Kiln.Structs;

/// <summary>Gives a struct kernel the form of a lambda: a closure, and a delegate of one of its methods.</summary>
internal abstract class StructBody
{
    public abstract Delegate Delegate { get; }

    public abstract Type KernelType { get; }

    /// <summary>Lets the thread's next launch of such a kernel reuse this.</summary>
    public abstract void Return();
}

/// <inheritdoc/>
internal abstract class StructBody<TKernel, TSelf> : StructBody
    where TKernel : struct
    where TSelf : StructBody<TKernel, TSelf>, new()
{
    [ThreadStatic]
    private static TSelf? spare;

    protected TKernel kernel;

    public override Type KernelType => typeof(TKernel);

    public static TSelf Of(in TKernel kernel) => new() { kernel = kernel };

    /// <summary>
    /// Like <see cref="Of"/>, without allocating where the thread has called <see cref="StructBody.Return"/>.
    /// </summary>
    public static TSelf Rent(in TKernel kernel)
    {
        TSelf body = spare ?? new();
        (spare, body.kernel) = (null, kernel);
        return body;
    }

    public override void Return() => (kernel, spare) = (default, (TSelf)this);
}

// Each Run copies the struct, or an Execute that changes its fields would be a race.

internal sealed class Body1D<T> : StructBody<T, Body1D<T>> where T : struct, IKernel
{
    public override Delegate Delegate => field ??= new Action<int>(Run);

    private void Run(int index)
    {
        T own = kernel;
        own.Execute(index);
    }
}

internal sealed class Body64<T> : StructBody<T, Body64<T>> where T : struct, IKernel64
{
    public override Delegate Delegate => field ??= new Action<long>(Run);

    private void Run(long index)
    {
        T own = kernel;
        own.Execute(index);
    }
}

internal sealed class Body2D<T> : StructBody<T, Body2D<T>> where T : struct, IKernel2D
{
    public override Delegate Delegate => field ??= new Action<int, int>(Run);

    private void Run(int x, int y)
    {
        T own = kernel;
        own.Execute(x, y);
    }
}

internal sealed class Body3D<T> : StructBody<T, Body3D<T>> where T : struct, IKernel3D
{
    public override Delegate Delegate => field ??= new Action<int, int, int>(Run);

    private void Run(int x, int y, int z)
    {
        T own = kernel;
        own.Execute(x, y, z);
    }
}

internal sealed class GroupBody1D<T> : StructBody<T, GroupBody1D<T>> where T : struct, IGroupKernel
{
    public override Delegate Delegate => field ??= new Action<Group>(Run);

    private void Run(Group group)
    {
        T own = kernel;
        own.Execute(group);
    }
}

internal sealed class GroupBody2D<T> : StructBody<T, GroupBody2D<T>> where T : struct, IGroupKernel2D
{
    public override Delegate Delegate => field ??= new Action<Group2D>(Run);

    private void Run(Group2D group)
    {
        T own = kernel;
        own.Execute(group);
    }
}

internal sealed class GroupBody3D<T> : StructBody<T, GroupBody3D<T>> where T : struct, IGroupKernel3D
{
    public override Delegate Delegate => field ??= new Action<Group3D>(Run);

    private void Run(Group3D group)
    {
        T own = kernel;
        own.Execute(group);
    }
}
