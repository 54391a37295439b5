#pragma once

#include "device/device.h"

#include <llvm/ADT/SmallVector.h>

namespace kiln {

/// A launch for another thread to run later, with a copy of its arguments and a share in its program and buffers.
class QueuedLaunch {
public:
    QueuedLaunch(std::shared_ptr<Program> program, const Signature& signature, const Launch& launch, uint64_t tag)
        : program(std::move(program)), tag(tag), launch_(launch),
          arguments_(launch.arguments, launch.arguments + signature.slotCount),
          regions_(launch.regions, launch.regions + signature.regions.size()) {
        for (const kiln_region& region : regions_)
            if (region.buffer)
                buffers_.push_back(bufferOf(region)->shared_from_this());
    }

    /// Valid until this is moved.
    const Launch& launch() {
        launch_.arguments = arguments_.data();
        launch_.regions = regions_.data();
        return launch_;
    }

    std::shared_ptr<Program> program;
    uint64_t tag;

private:
    Launch launch_;
    llvm::SmallVector<uint64_t, 16> arguments_;
    llvm::SmallVector<kiln_region, 4> regions_;
    llvm::SmallVector<std::shared_ptr<Buffer>, 4> buffers_;
};

} // namespace kiln
