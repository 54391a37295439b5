namespace Kiln.Tests.Heap;

internal sealed class Node(int value)
{
    public int Value = value;
    public Node? Next;
    public float[]? Samples;
    public DeviceArray<int>? Resident;

    public static Node[] Row(int count) => Make(count, i => new Node(i));
}
