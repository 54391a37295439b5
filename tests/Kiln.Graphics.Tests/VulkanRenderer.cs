using Microsoft.Win32.SafeHandles;
using Silk.NET.Core.Native;
using Silk.NET.Vulkan;
using Buffer = Silk.NET.Vulkan.Buffer;
using VkDevice = Silk.NET.Vulkan.Device;
using VkMemory = Silk.NET.Vulkan.DeviceMemory;

namespace Kiln.Graphics.Tests;

/// <summary>A Vulkan instance and device of the application's own.</summary>
public sealed unsafe class VulkanRenderer : IDisposable
{
    private const ExternalMemoryHandleTypeFlags OpaqueFd = ExternalMemoryHandleTypeFlags.OpaqueFDBit;
    private const uint Family = 0;

    private readonly Vk vk = Vk.GetApi();
    private readonly Instance instance;
    private readonly PhysicalDevice physical;
    private readonly VkDevice device;
    private readonly Queue queue;
    private readonly CommandPool pool;

    public VulkanRenderer()
    {
        var application = new ApplicationInfo(apiVersion: Vk.Version12);
        var start = new InstanceCreateInfo(pApplicationInfo: &application);
        Check(vk.CreateInstance(&start, null, out instance));
        physical = vk.GetPhysicalDevices(instance).First();
        var ids = new PhysicalDeviceIDProperties(pNext: null);
        var properties = new PhysicalDeviceProperties2(pNext: &ids);
        vk.GetPhysicalDeviceProperties2(physical, &properties);
        DeviceUuid = new Guid(new ReadOnlySpan<byte>(ids.DeviceUuid, 16), bigEndian: true);

        float priority = 1;
        var queues = new DeviceQueueCreateInfo(queueFamilyIndex: Family, queueCount: 1, pQueuePriorities: &priority);
        using GlobalMemory extensions = SilkMarshal.StringArrayToMemory(["VK_KHR_external_memory_fd"]);
        var request = new DeviceCreateInfo(queueCreateInfoCount: 1, pQueueCreateInfos: &queues,
            enabledExtensionCount: 1, ppEnabledExtensionNames: (byte**)extensions.Handle);
        Check(vk.CreateDevice(physical, &request, null, out device));
        vk.GetDeviceQueue(device, Family, 0, out queue);
        var commands = new CommandPoolCreateInfo(queueFamilyIndex: Family);
        Check(vk.CreateCommandPool(device, &commands, null, out pool));
    }

    public Guid DeviceUuid { get; }

    /// <summary>A buffer over the whole allocation.</summary>
    public Resource Import(ExternalMemory memory)
    {
        (Buffer buffer, MemoryRequirements needs) = CreateBuffer(memory.Size, isShared: true);
        var source = new ImportMemoryFdInfoKHR(handleType: OpaqueFd, fd: memory.DetachHandle());
        return Bind(buffer, memory.Size, memory.MemoryTypeIndex ?? TypeFor(needs, default), &source);
    }

    public Resource CreateExportable(long bytes)
    {
        (Buffer buffer, MemoryRequirements needs) = CreateBuffer(bytes, isShared: true);
        var exporting = new ExportMemoryAllocateInfo(handleTypes: OpaqueFd);
        return Bind(buffer, (long)needs.Size, TypeFor(needs, MemoryPropertyFlags.DeviceLocalBit), &exporting);
    }

    public ExternalMemory Export(Resource resource, long offset = 0)
    {
        var getFd = (delegate* unmanaged<VkDevice, MemoryGetFdInfoKHR*, int*, Result>)
            vk.GetDeviceProcAddr(device, "vkGetMemoryFdKHR").Handle;
        var request = new MemoryGetFdInfoKHR(memory: resource.Memory, handleType: OpaqueFd);
        int fd;
        Check(getFd(device, &request, &fd));
        return new ExternalMemory(new SafeFileHandle(fd, ownsHandle: true), resource.Size)
        {
            Offset = offset,
            MemoryTypeIndex = resource.Type,
            DeviceUuid = DeviceUuid,
        };
    }

    public Resource CreateMapped(long bytes, out nint address)
    {
        (Buffer buffer, MemoryRequirements needs) = CreateBuffer(bytes, isShared: false);
        Resource mapped = Bind(buffer, (long)needs.Size, TypeFor(needs, MemoryPropertyFlags.HostCoherentBit), null);
        void* host;
        Check(vk.MapMemory(device, mapped.Memory, 0, Vk.WholeSize, 0, &host));
        address = (nint)host;
        return mapped;
    }

    public int[] Read(Resource shared, long offset, int length)
    {
        using Resource staging = CreateMapped(length * 4, out nint address);
        Copy(shared, shared, offset, staging, 0, length * 4);
        return new Span<int>((void*)address, length).ToArray();
    }

    public void Write(Resource shared, long offset, int[] values)
    {
        using Resource staging = CreateMapped(values.Length * 4, out nint address);
        values.CopyTo(new Span<int>((void*)address, values.Length));
        Copy(shared, staging, 0, shared, offset, values.Length * 4);
    }

    /// <summary>Takes <paramref name="shared"/> over, copies, hands it back, and waits.</summary>
    public void Copy(Resource shared, Resource from, long fromOffset, Resource to, long toOffset, long bytes)
    {
        var request = new CommandBufferAllocateInfo(commandPool: pool, commandBufferCount: 1);
        CommandBuffer commands;
        Check(vk.AllocateCommandBuffers(device, &request, &commands));
        var begin = new CommandBufferBeginInfo(flags: CommandBufferUsageFlags.OneTimeSubmitBit);
        Check(vk.BeginCommandBuffer(commands, &begin));
        HandOver(commands, shared, Vk.QueueFamilyExternal, Family);
        var range = new BufferCopy((ulong)fromOffset, (ulong)toOffset, (ulong)bytes);
        vk.CmdCopyBuffer(commands, from.Buffer, to.Buffer, 1, &range);
        HandOver(commands, shared, Family, Vk.QueueFamilyExternal);
        var toHost = new MemoryBarrier(
            srcAccessMask: AccessFlags.TransferWriteBit, dstAccessMask: AccessFlags.HostReadBit);
        vk.CmdPipelineBarrier(
            commands, PipelineStageFlags.TransferBit, PipelineStageFlags.HostBit, 0, 1, &toHost, 0, null, 0, null);
        Check(vk.EndCommandBuffer(commands));
        var work = new SubmitInfo(commandBufferCount: 1, pCommandBuffers: &commands);
        Check(vk.QueueSubmit(queue, 1, &work, default));
        Check(vk.QueueWaitIdle(queue));
        vk.FreeCommandBuffers(device, pool, 1, &commands);
    }

    public void Dispose()
    {
        vk.DestroyCommandPool(device, pool, null);
        vk.DestroyDevice(device, null);
        vk.DestroyInstance(instance, null);
    }

    private static void Check(Result result) => Assert.Equal(Result.Success, result);

    private void HandOver(CommandBuffer commands, Resource shared, uint from, uint to)
    {
        const PipelineStageFlags All = PipelineStageFlags.AllCommandsBit;
        var barrier = new BufferMemoryBarrier(
            srcAccessMask: AccessFlags.MemoryWriteBit,
            dstAccessMask: AccessFlags.MemoryReadBit | AccessFlags.MemoryWriteBit,
            srcQueueFamilyIndex: from, dstQueueFamilyIndex: to, buffer: shared.Buffer, size: Vk.WholeSize);
        vk.CmdPipelineBarrier(commands, All, All, 0, 0, null, 1, &barrier, 0, null);
    }

    private (Buffer, MemoryRequirements) CreateBuffer(long bytes, bool isShared)
    {
        var external = new ExternalMemoryBufferCreateInfo(handleTypes: OpaqueFd);
        var request = new BufferCreateInfo(pNext: isShared ? &external : null, size: (ulong)bytes,
            usage: BufferUsageFlags.VertexBufferBit | BufferUsageFlags.TransferSrcBit |
                BufferUsageFlags.TransferDstBit);
        Check(vk.CreateBuffer(device, &request, null, out Buffer buffer));
        return (buffer, vk.GetBufferMemoryRequirements(device, buffer));
    }

    private uint TypeFor(MemoryRequirements needs, MemoryPropertyFlags flags)
    {
        PhysicalDeviceMemoryProperties memory = vk.GetPhysicalDeviceMemoryProperties(physical);
        return (uint)Enumerable.Range(0, (int)memory.MemoryTypeCount).First(type =>
            (needs.MemoryTypeBits >> type & 1) != 0 && memory.MemoryTypes[type].PropertyFlags.HasFlag(flags));
    }

    private Resource Bind(Buffer buffer, long size, uint type, void* extension)
    {
        var request = new MemoryAllocateInfo(pNext: extension, allocationSize: (ulong)size, memoryTypeIndex: type);
        Check(vk.AllocateMemory(device, &request, null, out VkMemory memory));
        Check(vk.BindBufferMemory(device, buffer, memory, 0));
        return new Resource(this, buffer, memory, size, type);
    }

    /// <summary>A buffer with its memory.</summary>
    public sealed record Resource(VulkanRenderer Owner, Buffer Buffer, VkMemory Memory, long Size, uint Type)
        : IDisposable
    {
        public void Dispose()
        {
            Owner.vk.DestroyBuffer(Owner.device, Buffer, null);
            Owner.vk.FreeMemory(Owner.device, Memory, null);
        }
    }
}
