#pragma once

#include "device/device.h"
#include "inspect/latitude.h"
#include "runtime/front_end.h"

#include <array>
#include <atomic>
#include <mutex>

namespace kiln {

/// A body compiled for one device. Any number of threads may use it.
class Kernel {
public:
    /// Throws a CompileError if the body cannot run. `oracle` is not kept.
    /// With `findings`, the back end runs at once, and they get what Inspector::encode gives.
    Kernel(Device& device, const kiln_request& request, clr::Oracle& oracle, std::string* findings = nullptr);

    /// A kernel whose front end ran earlier. `code`, unless it is empty, is what `code(false)` would give.
    Kernel(Device& device, const kiln_request& request, Prepared prepared, std::vector<Site> sites, std::string code);

    const Prepared& prepared() const { return prepared_; }
    const Options& options() const { return options_; }
    const std::vector<Site>& importedSites() const { return importedSites_; }
    const Signature& signature() const { return prepared_.signature; }
    const std::string& plan() const { return prepared_.plan; }
    std::string report(uint32_t site) const;
    /// Whether building some exception of the kernel's needs the objects that a launch found.
    bool throwsUseObjects() const;
    Latitude latitude() const;

    /// The code for a launch, which depends on whether its regions overlap. Each variant is compiled on first use.
    const std::shared_ptr<Program>& programFor(const Launch& launch);

    /// What the device would load for launches whose regions do or do not overlap.
    std::string code(bool mayOverlap);

    /// Returns false if `fault` was filled.
    bool run(const Launch& launch, Fault& fault);

private:
    struct Variant {
        std::atomic<bool> isReady = false;
        std::shared_ptr<Program> program;
    };

    std::unique_ptr<llvm::Module> parse(llvm::LLVMContext& context) const;
    std::string compile(bool mayOverlap);
    void requireSharedBytes(uint64_t bytes) const;

    Device& device_;
    Options options_;
    Prepared prepared_;
    std::vector<Site> importedSites_;
    std::string givenCode_;
    /// The source line to blame for too much shared memory, with a colon.
    std::string sharedArray_;
    /// The same for each Limit.
    std::array<std::string, limitCount> heaviest_;
    std::mutex compiling_;
    Dump dump_;
    std::array<Variant, 2> variants_;
};

} // namespace kiln
