#pragma once

#include "device/queued_uses.h"
#include "kiln/interop.h"

#include <cstdint>
#include <memory>
#include <optional>

namespace kiln {

class Program;
struct Signature;

/// Memory that a device handed out. Queued work shares ownership, so that it is never freed under a kernel.
class Buffer : public std::enable_shared_from_this<Buffer> {
public:
    virtual ~Buffer() = default;
    virtual void* address() const = 0;
    virtual uint64_t size() const = 0;
    /// Whether the address is one of the host's.
    virtual bool onHost() const = 0;

    /// A new descriptor of memory that was allocated as exportable, and nothing for any other.
    virtual std::optional<kiln_external_memory> exportMemory() const { return std::nullopt; }

    QueuedUses& queuedUses() { return queuedUses_; }
    /// Keeps `owner`, whose memory this is, until the back end has let go of it.
    void keep(std::shared_ptr<void> owner) { owner_ = std::move(owner); }

private:
    QueuedUses queuedUses_;
    std::shared_ptr<void> owner_;
};

inline Buffer* bufferOf(const kiln_region& region) {
    return reinterpret_cast<Buffer*>(region.buffer);
}

inline kiln_region wholeOf(Buffer& buffer) {
    return {buffer.address(), buffer.size(), reinterpret_cast<kiln_buffer*>(&buffer)};
}

/// A point in a stream's work. It may outlive the stream, and any thread may wait for it at any time.
class Event {
public:
    virtual ~Event() = default;
    virtual void synchronize() = 0;
    /// Waits for both events.
    virtual double secondsSince(Event& start) = 0;
};

/// The first fault among a stream's launches.
struct QueuedFault {
    /// What the launch was queued with.
    uint64_t tag;
    kiln_fault fault;
};

/// A back end's ordered queue of work. Its calls are made by one thread at a time, through runtime/queue.h.
/// It lets go of what finished work kept as more is queued, and waits for the rest when it is destroyed.
class Stream {
public:
    virtual ~Stream() = default;
    /// Queues a launch, keeping the program, the buffers and a copy of the arguments. Every region that is not
    /// empty is in a buffer.
    virtual void launch(const std::shared_ptr<Program>& program, const Signature& signature, const kiln_launch& launch,
                        uint64_t tag) = 0;
    /// Queues a copy between equally long parts of buffers, which are not empty and do not overlap.
    virtual void copy(const kiln_region& destination, const kiln_region& source) = 0;
    virtual std::shared_ptr<Event> record() = 0;
    virtual void wait(const std::shared_ptr<Event>& event) = 0;
    /// Waits for all queued work and takes its first fault. Launches queued behind a failed one may or may not run.
    virtual std::optional<QueuedFault> synchronize() = 0;
    /// False if no launch that has finished since the last synchronize has failed. Does not wait.
    virtual bool mayHaveFaulted() { return true; }
    /// The driver's own handle, or null.
    virtual void* handle() = 0;
};

/// Memory that other APIs reach through a descriptor. Callers keep to the types that Device::sharing lists.
class ExternalMemory {
public:
    virtual ~ExternalMemory() = default;
    /// Zeroed. Throws a DeviceError if there is not enough.
    virtual std::shared_ptr<Buffer> allocateExportable(uint64_t bytes, kiln_handle_type type) = 0;
    /// That many bytes from the offset. The descriptor stays the caller's.
    virtual std::shared_ptr<Buffer> import(const kiln_external_memory& external, uint64_t bytes) = 0;
};

/// The memory and streams of one device.
class MemorySystem {
public:
    virtual ~MemorySystem() = default;
    /// Zeroed device memory, aligned to at least 64 bytes. Throws a DeviceError if there is not enough.
    virtual std::shared_ptr<Buffer> allocate(uint64_t bytes) = 0;
    /// The same, for a caller that writes before it reads.
    virtual std::shared_ptr<Buffer> allocateUninitialized(uint64_t bytes) { return allocate(bytes); }
    /// Host memory that kernels use at the same address, for results. It may hold anything. Only the CPU and CUDA
    /// have it.
    virtual std::shared_ptr<Buffer> allocateMapped(uint64_t bytes) { return allocate(bytes); }
    /// Lets the device copy from and to these whole pages while the host goes on, for as long as the buffer lives.
    virtual std::shared_ptr<Buffer> lockHost(void* address, uint64_t bytes) = 0;
    /// Copies between equally long regions, which may overlap, and returns when that is done. Waits for no stream.
    virtual void copy(const kiln_region& destination, const kiln_region& source) = 0;
    virtual std::unique_ptr<Stream> createStream() = 0;
    /// Null if the device shares no memory.
    virtual ExternalMemory* external() { return nullptr; }
};

} // namespace kiln
