#include "inspect/inspector.h"

#include "simd/vectorize.h"
#include "support/bytes.h"

using namespace llvm;

namespace kiln {
namespace {

void write(ByteWriter& writer, const SourceLine& source) {
    writer.writeText(source.method);
    writer.writeText(source.path);
    writer.write(source.line);
}

} // namespace

void Inspector::optimized(Function& item) {
    if (std::exchange(hasSeenItem_, true))
        return;
    listings_.push_back(listFunction("item.ll", item));
    remarks_ = remarkOn(item, signature_, siteKinds_);
    mayWait_ = mayWait(item);
}

void Inspector::widened(unsigned width) {
    remarks_.insert(remarkOnWidth(width, options_.vectorWidth == 1, mayWait_, remarks_));
}

void Inspector::file(StringRef name, StringRef contents) {
    if (!contents.contains('\0')) // Such as SPIR-V.
        listings_.push_back(listCode(name, contents));
}

std::string Inspector::encode() const {
    ByteWriter writer;
    writer.writeList(signature_.regions);
    writer.write(static_cast<uint32_t>(remarks_.size()));
    for (const Remark& remark : remarks_) {
        write(writer, remark.source);
        writer.write(remark.kind);
        writer.write(remark.region);
        writer.writeText(remark.message);
    }
    writer.write(static_cast<uint32_t>(listings_.size()));
    for (const Listing& listing : listings_) {
        writer.writeText(listing.name);
        writer.write(static_cast<uint32_t>(listing.parts.size()));
        for (const Listing::Part& part : listing.parts) {
            write(writer, part.source);
            writer.writeText(part.text);
        }
    }
    return writer.bytes();
}

} // namespace kiln
