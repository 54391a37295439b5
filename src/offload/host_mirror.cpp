#include "offload/host_mirror.h"

namespace kiln::offload {
namespace {

constexpr uint64_t alignment = MemoryPool::alignment;

enum class Traffic { ReadOnly, PartWritten, Filled };

/// Regions that overlap, which travel as one piece.
struct Cluster {
    std::byte* begin = nullptr;
    std::byte* end = nullptr;
    llvm::SmallVector<const HostRegion*, 2> regions;
    bool mayRelyOnFilling = true;

    bool written() const {
        return llvm::any_of(regions, [](auto* region) { return region->written; });
    }

    Traffic traffic() const {
        if (mayRelyOnFilling && regions.size() == 1 && regions[0]->filledBytes > 0)
            return Traffic::Filled;
        return written() ? Traffic::PartWritten : Traffic::ReadOnly;
    }

    bool startsTogether() const { return regions.back()->host == begin; }

    void tellAddress(Address address, std::span<uint64_t> arguments) const {
        for (const HostRegion* region : regions)
            arguments[region->slot] = address + (region->host - begin);
    }

    /// Regions that start together get the best alignment; others keep the one that they have on the host.
    Piece placeAfter(uint64_t offset) const {
        Piece piece{begin, llvm::alignTo(offset, alignment), static_cast<uint64_t>(end - begin)};
        if (!startsTogether())
            piece.offset += toAddress(begin) % alignment;
        if (traffic() == Traffic::Filled)
            piece.bytes = regions[0]->filledBytes;
        if (traffic() == Traffic::PartWritten) {
            bool words = startsTogether() && llvm::all_of(regions, [](auto* region) { return region->wordStores; });
            piece.merge = words ? Piece::Merge::ChangedWords : Piece::Merge::ChangedBytes;
        }
        return piece;
    }
};

std::vector<Cluster> findClusters(std::span<const HostRegion> regions) {
    auto sorted = llvm::to_vector(llvm::make_pointer_range(regions));
    std::ranges::sort(sorted, {}, &HostRegion::host);
    std::vector<Cluster> clusters;
    for (const HostRegion* region : sorted) {
        if (clusters.empty() || region->host >= clusters.back().end)
            clusters.push_back({region->host, region->host, {}});
        clusters.back().end = std::max(clusters.back().end, region->host + region->bytes);
        clusters.back().regions.push_back(region);
    }
    return clusters;
}

} // namespace

HostMirror::HostMirror(Gpu& gpu, std::span<const HostRegion> regions, std::span<uint64_t> arguments,
                       bool mayWriteInPlace)
    : gpu_(gpu) {
    std::vector<Cluster> clusters;
    bool writesInPlace = false;
    for (Cluster& cluster : findClusters(regions)) {
        HostBlock shared;
        if (mayWriteInPlace || !cluster.written())
            shared = gpu.shareInPlace(cluster.begin, cluster.end - cluster.begin);
        if (!shared.address) {
            clusters.push_back(std::move(cluster));
            continue;
        }
        writesInPlace |= cluster.written();
        cluster.tellAddress(shared.address, arguments);
        inPlace_.push_back(std::move(shared));
    }
    if (clusters.empty())
        return;
    for (Cluster& cluster : clusters)
        cluster.mayRelyOnFilling = !writesInPlace;

    std::ranges::sort(clusters, {}, &Cluster::traffic);
    uint64_t bytes = 0;
    for (const Cluster& cluster : clusters) {
        pieces_.push_back(cluster.placeAfter(bytes));
        bytes = pieces_.back().end();
        firstWritten_ += cluster.traffic() < Traffic::PartWritten;
        firstFilled_ += cluster.traffic() < Traffic::Filled;
    }
    if (firstWritten_ < firstFilled_) {
        snapshotDistance_ = llvm::alignTo(bytes - pieces_[firstWritten_].offset, alignment);
        bytes = pieces_[firstFilled_ - 1].end() + snapshotDistance_;
    }

    block_ = gpu.memory.allocate(bytes);
    for (auto [cluster, piece] : llvm::zip(clusters, pieces_))
        cluster.tellAddress(base() + piece.offset, arguments);
}

void HostMirror::upload(Channel& channel) {
    gpu_.staging.upload(channel, base(), std::span(pieces_).first(firstFilled_));
    if (firstWritten_ == firstFilled_)
        return;
    Address written = base() + pieces_[firstWritten_].offset;
    channel.copy(written + snapshotDistance_, written, base() + pieces_[firstFilled_ - 1].end() - written);
}

void HostMirror::download(Channel& channel) {
    gpu_.staging.download(channel, base(), std::span(pieces_).subspan(firstWritten_), base() + snapshotDistance_);
}

} // namespace kiln::offload
