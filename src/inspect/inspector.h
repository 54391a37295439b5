#pragma once

#include "inspect/listing.h"
#include "inspect/remarks.h"
#include "support/dump.h"

namespace kiln {

/// Watches one run of a back end, and keeps its code and the remarks on it.
class Inspector final : public CompileObserver {
public:
    /// The arguments must outlive this.
    Inspector(const Signature& signature, const Options& options, SiteKinds siteKinds)
        : signature_(signature), options_(options), siteKinds_(siteKinds) {}

    void optimized(llvm::Function& item) override;
    void widened(unsigned width) override;
    void file(llvm::StringRef name, llvm::StringRef contents) override;

    /// [RegionUse], [Remark], [Listing], as dotnet/Kiln/Diagnostics/Inspecting/Inspector.cs reads them.
    std::string encode() const;

private:
    const Signature& signature_;
    const Options& options_;
    SiteKinds siteKinds_;
    bool hasSeenItem_ = false;
    bool mayWait_ = false;
    std::set<Remark> remarks_;
    std::vector<Listing> listings_;
};

} // namespace kiln
