using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;
using Kiln.Algorithms;
using Kiln.Columns;
using Kiln.Precompiled;

namespace Kiln;

/// <summary>
/// Structs that stay on a device as a struct of arrays: each primitive field has an array of its own. So
/// <c>p[i].X</c> loads only <c>X</c>, and <c>p[i] = p[i] with { X = 0 }</c> stores only <c>X</c>.
/// </summary>
/// <typeparam name="T">The type of the elements, of at most 1,024 bytes.</typeparam>
public sealed unsafe class DeviceSoaArray<T> : IDisposable where T : unmanaged
{
    private const int MostBytes = 1024, CacheLine = 64;

    private readonly DeviceArray<byte> storage;
    private readonly long capacity, start;

    internal DeviceSoaArray(Device device, int length)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(length);
        if (sizeof(T) > MostBytes)
            throw new NotSupportedException(
                $"{typeof(T).Name} has {sizeof(T):N0} bytes, and the limit is {MostBytes:N0}.");
        // An odd number of lines keeps the columns out of each other's cache sets.
        capacity = (Tuning.DivideUp(length, CacheLine) | 1) * (long)CacheLine;
        storage = device.Allocate<byte>(capacity * sizeof(T));
        Length = length;
    }

    private DeviceSoaArray(DeviceSoaArray<T> whole, int start, int length) =>
        (storage, capacity, this.start, Length) = (whole.storage.Slice(0), whole.capacity, whole.start + start, length);

    /// <summary>The device that holds the elements.</summary>
    public Device Device => storage.Device;

    /// <summary>The number of elements.</summary>
    public int Length { get; }

    /// <summary>An element, inside a kernel.</summary>
    /// <remarks>Setting it counts as writing all its fields; <see cref="Column"/> reaches just one.</remarks>
    /// <exception cref="InvalidOperationException">The caller is the host.</exception>
    public T this[int index]
    {
        get => ColumnAccess<T>.Read(ref storage[0], capacity, Position(index));
        set => ColumnAccess<T>.Write(ref storage[0], capacity, Position(index), value);
    }

    /// <summary>
    /// A view of one field of all elements, for queries, atomic operations and copies. Nothing is copied.
    /// </summary>
    /// <param name="name">A field or automatic property of a primitive or enum type, such as <c>Position.X</c>.</param>
    /// <exception cref="ArgumentException">There is no such field with that type and an array of its own.</exception>
    public DeviceArray<TField> Column<TField>(string name) where TField : unmanaged
    {
        ArgumentNullException.ThrowIfNull(name);
        (int offset, Type type) = ColumnLayout.Find(typeof(T), name) ??
            throw new ArgumentException($"{typeof(T).Name} has no field {name}.", nameof(name));
        if (type != typeof(TField))
            throw new ArgumentException($"{name} is of type {type.Name}, not {typeof(TField).Name}.", nameof(name));
        if (!ColumnAccess<T>.All.Any(column => column.Offset == offset && column.Bytes == sizeof(TField)))
        {
            throw new ArgumentException(
                $"{name} has no array of its own: it has several fields, or overlaps one.", nameof(name));
        }
        return new(storage, Length, byteOffset: offset * capacity + start * sizeof(TField));
    }

    /// <inheritdoc cref="DeviceArray{T}.Slice(long)"/>
    public DeviceSoaArray<T> Slice(int start) => Slice(start, Length - start);

    /// <inheritdoc cref="DeviceArray{T}.Slice(long, long)"/>
    public DeviceSoaArray<T> Slice(int start, int length)
    {
        Shape.CheckSlice(start, length, Length);
        return new(this, start, length);
    }

    /// <inheritdoc cref="DeviceMemory{T}.CopyFrom(ReadOnlySpan{T})"/>
    public void CopyFrom(ReadOnlySpan<T> source)
    {
        fixed (T* first = source)
        {
            using var resident = new Borrowed<T>(Device, first, source.Length);
            CopyFrom(resident.Array);
        }
    }

    /// <summary>Sets all elements to those of an array of the same device.</summary>
    /// <exception cref="ArgumentException">The lengths or the devices differ, or the arrays overlap.</exception>
    public void CopyFrom(DeviceArray<T> source)
    {
        CheckPartner(source);
        DeviceMemory<T>.CheckLengths(source.LongLength, Length);
        Device.Unchecked().For(Length, i => this[i] = source[i]);
    }

    /// <inheritdoc cref="DeviceMemory{T}.CopyTo(Span{T})"/>
    public void CopyTo(Span<T> destination)
    {
        fixed (T* first = destination)
        {
            using var resident = new Borrowed<T>(Device, first, destination.Length, isRead: false);
            CopyTo(resident.Array);
            resident.WriteBack();
        }
    }

    /// <summary>Copies all elements to an array of the same device.</summary>
    /// <inheritdoc cref="CopyFrom(DeviceArray{T})" path="/exception"/>
    public void CopyTo(DeviceArray<T> destination)
    {
        CheckPartner(destination);
        DeviceMemory<T>.CheckLengths(Length, destination.LongLength);
        Device.Unchecked().For(Length, i => destination[i] = this[i]);
    }

    /// <summary>Copies all elements to a new array.</summary>
    public T[] ToArray()
    {
        var elements = new T[Length];
        CopyTo(elements);
        return elements;
    }

    /// <inheritdoc cref="DeviceMemory.Dispose"/>
    public void Dispose() => storage.Dispose();

    private long Position(int index)
    {
        DeviceMemory.CheckIndex((uint)index, (uint)Length);
        return start + index;
    }

    private void CheckPartner(DeviceArray<T> array, [CallerArgumentExpression(nameof(array))] string? name = null)
    {
        Operands.CheckOn(Operands.DeviceOf(storage), array, name);
        Operands.CheckApart(storage, array, "this", name);
    }
}

public sealed partial class Device
{
    /// <summary>Makes a zeroed struct of arrays on this device.</summary>
    /// <exception cref="NotSupportedException">An element has more than 1,024 bytes.</exception>
    /// <inheritdoc cref="Allocate{T}(long)" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public DeviceSoaArray<T> AllocateSoa<T>(int length) where T : unmanaged => new(this, length);

    /// <summary>Makes a struct of arrays on this device with a copy of <paramref name="elements"/>.</summary>
    /// <inheritdoc cref="AllocateSoa" path="/exception"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public DeviceSoaArray<T> UploadSoa<T>(ReadOnlySpan<T> elements) where T : unmanaged
    {
        DeviceSoaArray<T> array = AllocateSoa<T>(elements.Length);
        array.CopyFrom(elements);
        return array;
    }

    /// <inheritdoc cref="UploadSoa{T}(ReadOnlySpan{T})"/>
    [RequiresDynamicCode(KernelImage.LambdaWarning), RequiresUnreferencedCode(KernelImage.LambdaWarning)]
    public DeviceSoaArray<T> UploadSoa<T>(T[] elements) where T : unmanaged => UploadSoa<T>(SpanOf(elements));
}
