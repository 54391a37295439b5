#pragma once

#include "offload/gpu.h"

namespace kiln::offload {

/// A region of pageable memory that a launch addresses.
struct HostRegion {
    uint32_t slot = 0;
    std::byte* host = nullptr;
    uint64_t bytes = 0;
    bool written = false;
    /// Whether all stores are of whole, aligned 32-bit words.
    bool wordStores = false;
    /// If not zero, the launch writes all of this many leading bytes and touches no others.
    uint64_t filledBytes = 0;
};

/// The device's copy of a launch's host regions, in one block:
///
///   | read only | written in part | filled | snapshot of the part-written |
///   |<-------- uploaded --------->|
///               |<----- downloaded ------->|
///
/// Regions that overlap on the host overlap here. Of a region written in part, only what differs from the snapshot
/// is stored, so other host threads may go on using the rest. Regions that the GPU can use in place are left there.
class HostMirror {
public:
    /// Lays the regions out and puts their device addresses into `arguments`. A launch that may have to start
    /// again must write nothing in place.
    HostMirror(Gpu& gpu, std::span<const HostRegion> regions, std::span<uint64_t> arguments, bool mayWriteInPlace);

    /// Whether some region is neither uploaded nor compared, so that a download is right only if no item failed.
    bool reliesOnFilling() const { return pieces_.size() > firstFilled_; }

    void upload(Channel& channel);
    void download(Channel& channel);

private:
    Address base() const { return toAddress(block_.get()); }

    Gpu& gpu_;
    std::vector<HostBlock> inPlace_;
    std::vector<Piece> pieces_;
    size_t firstWritten_ = 0;
    size_t firstFilled_ = 0;
    /// From a part-written byte to its snapshot.
    uint64_t snapshotDistance_ = 0;
    MemoryPool::Block block_;
};

} // namespace kiln::offload
