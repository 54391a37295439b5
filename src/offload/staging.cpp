#include "offload/staging.h"

#include "device/profile.h"
#include "offload/gpu.h"

#include <llvm/Support/Threading.h>

#include <cstring>
#include <future>

namespace kiln::offload {
namespace {

constexpr uint64_t chunkBytes = 1 << 20;
constexpr uint64_t maxThreads = 8;
/// Starting a thread pays only for this much work.
constexpr uint64_t bytesPerThread = 2 * chunkBytes;

/// The offsets that travel in one chunk.
struct Window {
    uint64_t begin = 0;
    uint64_t end = 0;

    uint64_t bytes() const { return end - begin; }
};

/// Deals out the offsets of some pieces, a chunk's worth at a time, to any number of threads.
class Windows {
public:
    explicit Windows(std::span<const Piece> pieces) : next_(pieces.front().offset), end_(pieces.back().end()) {}

    std::optional<Window> take() {
        uint64_t begin = next_.fetch_add(chunkBytes);
        return begin < end_ ? std::optional(Window{begin, std::min(begin + chunkBytes, end_)}) : std::nullopt;
    }

    /// Runs `work`, which takes windows until there are none, on as many threads as pay.
    void share(const Gpu& gpu, llvm::function_ref<void()> work) {
        static const uint64_t cores = llvm::hardware_concurrency().compute_thread_count();
        uint64_t threads = std::min({(end_ - next_) / bytesPerThread, cores, maxThreads});
        std::vector<std::future<void>> others;
        for (uint64_t thread = 1; thread < threads; thread++)
            others.push_back(std::async([&] {
                Gpu::Scope scope(gpu, ExitPass::Role::Helper);
                work();
            }));
        work();
        for (auto& other : others)
            other.get();
    }

private:
    std::atomic<uint64_t> next_;
    uint64_t end_;
};

/// The parts of the pieces that lie in the window, with offsets from its beginning.
llvm::SmallVector<Piece, 8> partsIn(Window window, std::span<const Piece> pieces) {
    llvm::SmallVector<Piece, 8> parts;
    for (const Piece& piece : pieces) {
        uint64_t begin = std::max(piece.offset, window.begin);
        uint64_t end = std::min(piece.end(), window.end);
        if (begin < end)
            parts.push_back({piece.host + (begin - piece.offset), begin - window.begin, end - begin, piece.merge});
    }
    return parts;
}

/// Stores the units in which `now` differs from `before`, and no other byte: another thread may be using those.
template <size_t unit>
void storeChanges(std::byte* host, const std::byte* now, const std::byte* before, size_t bytes) {
    auto differs = [&](size_t at) { return std::memcmp(now + at, before + at, unit) != 0; };
    constexpr size_t line = 128;
    size_t at = 0;
    for (; at + line <= bytes; at += line) {
        unsigned changed = 0;
        for (size_t i = 0; i < line; i += unit)
            changed += differs(at + i);
        if (changed == line / unit)
            std::memcpy(host + at, now + at, line);
        else if (changed > 0)
            for (size_t i = at; i < at + line; i += unit)
                if (differs(i))
                    std::memcpy(host + i, now + i, unit);
    }
    for (; at < bytes; at++)
        if (now[at] != before[at])
            host[at] = now[at];
}

void loadParts(Window window, std::span<const Piece> pieces, std::byte* chunk) {
    for (const Piece& part : partsIn(window, pieces))
        std::memcpy(chunk + part.offset, part.host, part.bytes);
}

/// The snapshot of each byte of `chunk` lies `snapshotDistance` behind it.
void storeParts(Window window, std::span<const Piece> pieces, const std::byte* chunk, uint64_t snapshotDistance) {
    for (const Piece& part : partsIn(window, pieces)) {
        const std::byte* now = chunk + part.offset;
        switch (part.merge) {
        case Piece::Merge::All: std::memcpy(part.host, now, part.bytes); break;
        case Piece::Merge::ChangedBytes: storeChanges<1>(part.host, now, now + snapshotDistance, part.bytes); break;
        case Piece::Merge::ChangedWords: storeChanges<4>(part.host, now, now + snapshotDistance, part.bytes); break;
        }
    }
}

uint64_t bytesOf(std::span<const Piece> pieces) {
    uint64_t bytes = 0;
    for (const Piece& piece : pieces)
        bytes += piece.bytes;
    return bytes;
}

} // namespace

Staging::Chunk::Chunk(Gpu& gpu) : memory(gpu.allocateHost(2 * chunkBytes)), idle(gpu.makeFence(Fence::Timing::Off)) {}

Recycler<Staging::Chunk>::Loan Staging::borrowChunk() {
    auto chunk = chunks_.borrow([&] { return std::make_unique<Chunk>(gpu_); });
    chunk->idle->synchronize();
    return chunk;
}

void Staging::upload(Channel& channel, Address block, std::span<const Piece> pieces) {
    if (pieces.empty())
        return;
    const Profile::Timer timer(KILN_UPLOAD, bytesOf(pieces));
    Windows windows(pieces);
    if (std::byte* view = gpu_.hostView(block)) {
        windows.share(gpu_, [&] {
            while (auto window = windows.take())
                loadParts(*window, pieces, view + window->begin);
        });
        return;
    }
    windows.share(gpu_, [&] {
        // Holding on to the chunk under way makes the next one another.
        Recycler<Chunk>::Loan underWay;
        while (auto window = windows.take()) {
            auto chunk = borrowChunk();
            loadParts(*window, pieces, chunk->memory.host);
            channel.copy(block + window->begin, chunk->memory.address, window->bytes());
            channel.record(*chunk->idle);
            underWay = std::move(chunk);
        }
    });
    if (timer.isOn())
        channel.synchronize();
}

void Staging::download(Channel& channel, Address block, std::span<const Piece> pieces, Address snapshot) {
    if (pieces.empty())
        return;
    const Profile::Timer timer(KILN_DOWNLOAD, bytesOf(pieces));
    Windows windows(pieces);
    if (const std::byte* view = gpu_.hostView(block)) {
        channel.synchronize();
        windows.share(gpu_, [&] {
            while (auto window = windows.take())
                storeParts(*window, pieces, view + window->begin, snapshot - block);
        });
        return;
    }

    uint64_t mergedEnd = 0;
    for (const Piece& piece : pieces)
        if (piece.merge != Piece::Merge::All)
            mergedEnd = piece.end();

    struct Request {
        Window window;
        Recycler<Chunk>::Loan chunk;
    };
    auto requestNext = [&]() -> std::optional<Request> {
        auto window = windows.take();
        if (!window)
            return std::nullopt;
        auto chunk = borrowChunk();
        Address staged = chunk->memory.address;
        channel.copy(staged, block + window->begin, window->bytes());
        if (window->begin < mergedEnd)
            channel.copy(staged + chunkBytes, snapshot + window->begin,
                         std::min(window->end, mergedEnd) - window->begin);
        channel.record(*chunk->idle);
        return Request{*window, std::move(chunk)};
    };
    windows.share(gpu_, [&] {
        for (auto request = requestNext(); request;) {
            auto next = requestNext();
            request->chunk->idle->synchronize();
            storeParts(request->window, pieces, request->chunk->memory.host, chunkBytes);
            request = std::move(next);
        }
    });
}

} // namespace kiln::offload
