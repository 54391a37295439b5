#pragma once

#include "backends/cuda/channel.h"
#include "backends/cuda/recycler.h"

namespace kiln::cuda {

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
class Staging {
public:
    explicit Staging(const Context& context) : context_(context) {}

    /// Returns when the host's memory has been read; the rest is queued. Also overwrites the gaps between the pieces.
    void upload(Channel& channel, Address block, std::span<const Piece> pieces);

    /// Returns when done. Pieces that merge come first, and are compared with the same offsets from `snapshot`.
    void download(Channel& channel, Address block, std::span<const Piece> pieces, Address snapshot = 0);

private:
    struct Chunk {
        explicit Chunk(const Context& context);

        /// Room for the data, and then for its snapshot.
        PinnedMemory memory;
        /// Passes when the GPU is done with the memory.
        EventHandle idle;
    };

    Recycler<Chunk>::Loan borrowChunk();
    void await(const Chunk& chunk) const;

    const Context& context_;
    Recycler<Chunk> chunks_;
};

} // namespace kiln::cuda
