#include "runtime/heap_snapshot.h"

#include "heap/heap_memory.h"

namespace kiln {
namespace {

class HeapSnapshot final : public Buffer {
public:
    explicit HeapSnapshot(std::shared_ptr<Buffer> image) : image_(std::move(image)) {}

    void* address() const override { return image_->address(); }
    uint64_t size() const override { return image_->size(); }
    bool onHost() const override { return image_->onHost(); }

    void reach(Buffer& buffer) { reached_.push_back(buffer.shared_from_this()); }

private:
    std::shared_ptr<Buffer> image_;
    std::vector<std::shared_ptr<Buffer>> reached_;
};

} // namespace

std::shared_ptr<Buffer> snapshotHeap(const kiln_heap_use& use, Snapshots& snapshots,
                                     llvm::function_ref<kiln_region(const kiln_region&, bool)> detach) {
    HeapMemory& memory = HeapMemory::of(use);
    std::shared_ptr<Buffer> image = snapshots.scratch(HeapLayout(use.image_bytes, 0, 0).bytes());
    auto snapshot = std::make_shared<HeapSnapshot>(image);
    for (const kiln_extra_region& extra : std::span(use.extras, use.extra_count)) {
        const kiln_region region = detach(extra.region, extra.is_written != 0);
        if (region.buffer)
            snapshot->reach(*bufferOf(region));
        memory.setDistance(extra,
                           reinterpret_cast<uintptr_t>(region.address) - reinterpret_cast<uintptr_t>(image->address()));
    }
    snapshots.fill(*image, {memory.host(), use.image_bytes, nullptr});
    return snapshot;
}

} // namespace kiln
