using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kiln.Clr;

/// <summary>
/// Numbers the types, members and objects of one compile from 1, in the order of first mention. Launches go on to
/// number the classes that they meet, from any thread.
/// </summary>
internal sealed class Handles
{
    private readonly Lock gate = new();
    private readonly List<object?> objects = [];
    private readonly Dictionary<object, int> numbers = new(new Sameness());

    public int Count => objects.Count;

    /// <summary>Whether these keep something loaded that could otherwise be collected.</summary>
    public bool HasCollectible { get; private set; }

    public object this[int handle] => Find(handle) ?? throw new ArgumentOutOfRangeException(nameof(handle));

    public object[] All
    {
        get
        {
            lock (gate)
                return [.. objects.OfType<object>()];
        }
    }

    public Type Type(int handle) => (Type)this[handle];

    public FieldInfo Field(int handle) => (FieldInfo)this[handle];

    public MethodBase Method(int handle) => (MethodBase)this[handle];

    /// <summary>Null for a number that is no handle.</summary>
    public object? Find(int handle)
    {
        lock (gate)
            return (uint)(handle - 1) < objects.Count ? objects[handle - 1] : null;
    }

    public int Of(object value)
    {
        lock (gate)
        {
            if (numbers.TryAdd(value, objects.Count + 1))
            {
                objects.Add(value);
                HasCollectible = HasCollectible || IsCollectible(value);
            }
            return numbers[value];
        }
    }

    /// <summary>
    /// Gives a value the number that it had when the kernel was compiled. Numbers must come in order.
    /// </summary>
    public void Restore(int handle, object? value)
    {
        while (objects.Count < handle - 1)
            objects.Add(null);
        objects.Add(value);
        if (value != null)
            numbers.TryAdd(value, handle);
    }

    // Of a member that a compile asks about, the types get numbers too.
    private static bool IsCollectible(object? value) => value switch
    {
        Type type => type.IsCollectible,
        DelegateClass(Type type, var method, _) => type.IsCollectible || (method != null && (method.IsCollectible ||
            IsCollectible(method.DeclaringType) || method.GetGenericArguments().Any(IsCollectible))),
        _ => false,
    };

    /// <summary>A user's objects may be equal and yet not the same.</summary>
    private sealed class Sameness : IEqualityComparer<object>
    {
        public new bool Equals(object? x, object? y) => x is MemberInfo or DelegateClass ? x.Equals(y) : x == y;

        public int GetHashCode(object value) =>
            value is MemberInfo or DelegateClass ? value.GetHashCode() : RuntimeHelpers.GetHashCode(value);
    }
}
