#include "runtime/kernel_image.h"

#include "backends/cpu/host.h"
#include "device/cache.h"
#include "runtime/targets.h"
#include "support/bytes.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace kiln {
namespace {

/// The levels of x86-64, the best first, each with the features that it adds to the next.
constexpr std::array<std::pair<StringLiteral, StringLiteral>, 3> levels = {{
    {"x86-64-v4", "avx512f avx512bw avx512cd avx512dq avx512vl"},
    {"x86-64-v3", "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave"},
    {"x86-64-v2", "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3"},
}};

bool isX86(const Device& device) {
    return StringRef(device.info().id).starts_with("cpu") && Triple(sys::getProcessTriple()).isX86();
}

/// The name under which an image would hold the device's code.
std::string codeNameOf(const Device& device) {
    if (!isX86(device))
        return device.target();
    const Processor host = Processor::host();
    StringRef best;
    for (const auto& [level, features] : reverse(levels)) {
        if (!all_of(split(features, ' '), [&](StringRef feature) { return host.has(feature); }))
            break;
        best = level;
    }
    return best.str();
}

/// An image holds machine code and bitcode, whose readers trust them.
StringRef unsealImage(StringRef image) {
    const std::string build = cacheKey({});
    if (!image.consume_front(build))
        throw CompileError("This program's kernels were compiled by another version of Kiln. Build it again.");
    const StringRef contents = image.substr(build.size());
    if (!image.starts_with(cacheKey({contents})))
        throw CompileError("This program's precompiled kernels are damaged. Build it again.");
    return contents;
}

} // namespace

std::string sealImage(std::string_view contents) {
    return (cacheKey({}) + cacheKey({contents})).append(contents);
}

std::string saveKernel(const Kernel& kernel, Device& device, const kiln_request& request) {
    ByteWriter writer;
    writer.writeText(kernel.prepared().save());
    writer.write(static_cast<uint32_t>(kernel.importedSites().size()));
    for (const Site& site : kernel.importedSites()) {
        writer.write(site.kind);
        writer.write(uint32_t{site.usesObjects});
    }

    auto addCode = [&](StringRef name, Device& target) {
        writer.writeText(name);
        writer.writeText(Kernel(target, request, kernel.prepared(), {}, {}).code(/*mayOverlap=*/false));
    };
    if (isX86(device))
        for (const auto& [level, features] : levels)
            addCode(level, openTarget("cpu:" + level.str()));
    else
        addCode(device.target(), device);
    return sealImage(writer.bytes());
}

std::unique_ptr<Kernel> loadKernel(std::string_view image, Device& device, const kiln_request& request) {
    ByteReader in(unsealImage(image));
    Prepared prepared = Prepared::load(in.readText());
    std::vector<Site> sites;
    for (auto count = in.read<uint32_t>(); count > 0; count--)
        sites.push_back({in.read<SiteKind>(), {}, in.read<uint32_t>() != 0});

    const std::string wanted = codeNameOf(device);
    std::string code;
    while (!in.atEnd()) {
        const std::string_view name = in.readText(), bytes = in.readText();
        if (name == wanted)
            code = bytes;
    }
    return std::make_unique<Kernel>(device, request, std::move(prepared), std::move(sites), std::move(code));
}

} // namespace kiln
