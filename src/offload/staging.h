#pragma once

#include "offload/channel.h"
#include "offload/recycler.h"

namespace kiln::offload {

/// A stretch of pageable host memory, and where it lies in a block of device memory.
struct Piece {
    /// Which bytes a download stores.
    enum class Merge {
        All,
        /// Those that differ from the snapshot.
        ChangedBytes,
        /// The 32-bit words that differ from it, which is faster and right if the kernel stores only whole words.
        ChangedWords,
    };

    std::byte* host = nullptr;
    uint64_t offset = 0;
    uint64_t bytes = 0;
    Merge merge = Merge::All;

    uint64_t end() const { return offset + bytes; }
};

/// Moves pageable memory to and from a GPU through page-locked chunks.
///
/// One core copies memory several times slower than the bus does, so several threads fill and empty chunks while the
/// GPU moves others. Small pieces share a chunk and so a transfer. Pieces are sorted by offset and not empty.
/// Where the host sees the device's memory, the threads go straight to it.
class Staging {
public:
    explicit Staging(Gpu& gpu) : gpu_(gpu) {}

    /// Returns when the host's memory has been read; the rest is queued. Also overwrites the gaps between the pieces.
    /// No queued work may use that part of the block.
    void upload(Channel& channel, Address block, std::span<const Piece> pieces);

    /// Returns when done. Pieces that merge come first, and are compared with the same offsets from `snapshot`.
    void download(Channel& channel, Address block, std::span<const Piece> pieces, Address snapshot = 0);

private:
    struct Chunk {
        explicit Chunk(Gpu& gpu);

        /// Room for the data, and then for its snapshot.
        HostBlock memory;
        /// Passes when the GPU is done with the memory.
        std::shared_ptr<Fence> idle;
    };

    Recycler<Chunk>::Loan borrowChunk();

    Gpu& gpu_;
    Recycler<Chunk> chunks_;
};

} // namespace kiln::offload
