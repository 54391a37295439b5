namespace Kiln.Bench.Workloads;

/// <summary>
/// An array as a kernel sees it. Kernels are structs that are generic over their arrays, so that one source serves
/// ordinary arrays, <see cref="DeviceArray{T}"/> and ILGPU's views; every compiler specialises the wrapper away.
/// </summary>
internal interface IArray<T>
{
    int Length { get; }

    ref T this[int index] { get; }
}

internal interface IPortable1D
{
    void Run(int i);
}

internal interface IPortable2D
{
    void Run(int x, int y);
}

/// <summary>One kernel run over a grid of items.</summary>
/// <param name="Kernel">An open generic kernel struct, nested in a class that has the name of its native ports.</param>
/// <param name="Width">The number of items along x.</param>
/// <param name="Height">The number of rows, or null for a 1D launch.</param>
/// <param name="Arguments">
/// An anonymous object. A native port takes all of its members in order; the struct takes those that it names.
/// </param>
internal sealed record Launch(Type Kernel, int Width, int? Height, object Arguments)
{
    public Launch(Type kernel, int count, object arguments) : this(kernel, count, null, arguments)
    {
    }

    public string Name => Kernel.DeclaringType!.Name;

    /// <summary>The arguments in order, each array replaced by what <paramref name="view"/> makes of it.</summary>
    public OrderedDictionary<string, object> Resolve(Func<Array, object> view)
    {
        var values = new OrderedDictionary<string, object>();
        foreach (var property in Arguments.GetType().GetProperties().OrderBy(p => p.MetadataToken))
        {
            object value = property.GetValue(Arguments)!;
            values.Add(property.Name, value is Array array ? view(array) : value);
        }
        return values;
    }

    /// <summary>The kernel struct, closed over the types of the views among <paramref name="values"/>.</summary>
    public object Instantiate(OrderedDictionary<string, object> values)
    {
        var parameters = Kernel.GetConstructors().Single().GetParameters();
        Type[] views = Array.ConvertAll(Kernel.GetGenericArguments(),
            view => values[parameters.First(p => p.ParameterType == view).Name!].GetType());
        return Activator.CreateInstance(Kernel.MakeGenericType(views), [.. parameters.Select(p => values[p.Name!])])!;
    }
}
