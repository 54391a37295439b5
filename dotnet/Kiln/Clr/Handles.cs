using System.Reflection;

namespace Kiln.Clr;

/// <summary>Numbers the types, members and objects of one compile from 1, in the order of first mention.</summary>
internal sealed class Handles
{
    private readonly List<object> objects = [];
    private readonly Dictionary<object, int> numbers = [];

    public object this[int handle] => objects[handle - 1];

    public Type Type(int handle) => (Type)this[handle];

    public FieldInfo Field(int handle) => (FieldInfo)this[handle];

    public MethodBase Method(int handle) => (MethodBase)this[handle];

    public int Of(object value)
    {
        if (numbers.TryAdd(value, objects.Count + 1))
            objects.Add(value);
        return numbers[value];
    }
}
