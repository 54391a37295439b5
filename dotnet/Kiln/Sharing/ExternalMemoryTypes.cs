namespace Kiln;

/// <summary>The ways in which a device shares memory with a graphics API.</summary>
[Flags]
public enum ExternalMemoryTypes
{
    /// <summary>No way.</summary>
    None = 0,

    /// <summary>A file descriptor that only the same GPU's driver understands, in Vulkan, OpenGL or CUDA.</summary>
    OpaqueFd = 1,

    /// <summary>A Linux dma-buf, which other drivers and devices can import too.</summary>
    DmaBuf = 2,

    /// <summary>An address in this process, such as that of a mapped buffer. It can only be imported.</summary>
    HostPointer = 4,
}
