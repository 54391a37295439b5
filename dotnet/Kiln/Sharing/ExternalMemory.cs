using Kiln.Interop;
using Microsoft.Win32.SafeHandles;

namespace Kiln;

/// <summary>
/// A handle of GPU memory, with all that another API needs to import it. <see cref="DeviceMemory.Export"/> makes one,
/// and <see cref="Device.Import{T}(ExternalMemory, long)"/> takes one.
/// </summary>
/// <remarks>The memory lasts until every handle is closed and every API has freed its import.</remarks>
public sealed class ExternalMemory : IDisposable
{
    /// <summary>Describes memory that another API has exported, and becomes the owner of its handle.</summary>
    /// <param name="handle">From <c>vkGetMemoryFdKHR</c>, for example.</param>
    /// <param name="size">The size of the whole allocation in bytes, exactly as it was allocated.</param>
    /// <param name="type">The type of the handle.</param>
    /// <exception cref="ArgumentException">The handle is invalid, or the type is not that of a descriptor.</exception>
    /// <exception cref="ArgumentOutOfRangeException">The size is not positive.</exception>
    public ExternalMemory(SafeFileHandle handle, long size, ExternalMemoryTypes type = ExternalMemoryTypes.OpaqueFd)
    {
        ArgumentNullException.ThrowIfNull(handle);
        if (handle.IsInvalid)
            throw new ArgumentException("The handle is not a file descriptor.", nameof(handle));
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(size);
        CheckIsDescriptor(type);
        (Handle, Size, Type) = (handle, size, type);
    }

    /// <summary>The file descriptor. <see cref="DetachHandle"/> gives it to an API that takes it over.</summary>
    public SafeFileHandle Handle { get; }

    /// <summary>The type of the handle.</summary>
    public ExternalMemoryTypes Type { get; }

    /// <summary>The size of the whole allocation in bytes, which may be more than the array's.</summary>
    public long Size { get; }

    /// <summary>The byte of the allocation at which the array starts.</summary>
    /// <exception cref="ArgumentOutOfRangeException">The offset lies outside the allocation.</exception>
    public long Offset
    {
        get;
        init
        {
            ArgumentOutOfRangeException.ThrowIfNegative(value, nameof(Offset));
            ArgumentOutOfRangeException.ThrowIfGreaterThan(value, Size, nameof(Offset));
            field = value;
        }
    }

    /// <summary>
    /// Vulkan's <c>memoryTypeIndex</c>, which the import of an opaque handle must repeat. Null stands for the first
    /// device-local type that the buffer allows.
    /// </summary>
    /// <exception cref="ArgumentOutOfRangeException">The index is 32 or more.</exception>
    public uint? MemoryTypeIndex
    {
        get;
        init
        {
            ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(value ?? 0, 32u, nameof(MemoryTypeIndex));
            field = value;
        }
    }

    /// <summary>Whether the allocation is dedicated to one buffer, which the import must repeat.</summary>
    public bool IsDedicated { get; init; }

    /// <summary>The GPU that holds the memory, if that is known. An import of an opaque handle checks it.</summary>
    /// <inheritdoc cref="DeviceCapabilities.DeviceUuid" path="/remarks"/>
    public Guid? DeviceUuid { get; init; }

    /// <summary>The driver that made the memory, if that is known. An import of an opaque handle checks it.</summary>
    /// <inheritdoc cref="DeviceCapabilities.DeviceUuid" path="/remarks"/>
    public Guid? DriverUuid { get; init; }

    /// <summary>
    /// Gives up the file descriptor without closing it, for <c>vkAllocateMemory</c> or <c>glImportMemoryFdEXT</c>,
    /// which take it over. Export again for a second import.
    /// </summary>
    /// <exception cref="ObjectDisposedException">The handle is closed or detached.</exception>
    public int DetachHandle()
    {
        int descriptor = Acquire().Descriptor;
        Handle.SetHandleAsInvalid();
        Handle.DangerousRelease();
        return descriptor;
    }

    /// <summary>Closes the handle, unless it is detached. Arrays and imports of the memory stay usable.</summary>
    public void Dispose() => Handle.Dispose();

    internal static void CheckIsDescriptor(ExternalMemoryTypes type)
    {
        if (type is not (ExternalMemoryTypes.OpaqueFd or ExternalMemoryTypes.DmaBuf))
            throw new ArgumentException($"The type of a handle is OpaqueFd or DmaBuf, not {type}.", nameof(type));
    }

    /// <summary>Keeps the handle open until its DangerousRelease.</summary>
    internal NativeExternalMemory Acquire()
    {
        if (Handle.IsClosed)
            throw new ObjectDisposedException(nameof(ExternalMemory), "The handle is closed or detached.");
        bool added = false;
        Handle.DangerousAddRef(ref added);
        int descriptor = (int)Handle.DangerousGetHandle();
        return new(Type, descriptor, Size, Offset, (int?)MemoryTypeIndex ?? -1, IsDedicated ? 1 : 0);
    }
}
