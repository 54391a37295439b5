#include "backends/cpu/cpu_code.h"
#include "backends/cuda/compiled_kernel.h"
#include "device/disk_cache.h"
#include "runtime/kernel_image.h"
#include "runtime/targets.h"
#include "shader/shader.h"
#include "support/error.h"
#include "targets.h"

#include <filesystem>
#include <fstream>

namespace kiln::fuzz {
namespace {

namespace fs = std::filesystem;

void writeFile(const fs::path& path, std::string_view bytes) {
    fs::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << bytes;
    fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
}

std::string readFile(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// What parses must be written so that it parses to the same again.
template <typename Parse, typename Save>
void roundTrip(std::string_view bytes, Parse parse, Save save) {
    std::string saved;
    try {
        saved = std::invoke(save, parse(bytes));
    } catch (const InternalError&) {
        return;
    }
    if (std::invoke(save, parse(saved)) != saved)
        std::abort();
}

} // namespace

void readCacheEntry(std::string_view bytes) {
    roundTrip(bytes, Prepared::load, &Prepared::save);
    roundTrip(bytes, CpuCode::parse, &CpuCode::serialize);
    roundTrip(bytes, cuda::CompiledKernel::parse, &cuda::CompiledKernel::serialize);
    roundTrip(bytes, shader::CompiledKernel::parse, &shader::CompiledKernel::serialize);

    // Files are slow, and their reader has few paths.
    if (bytes.size() % 16 != 0)
        return;
    const fs::path folder = fs::temp_directory_path() / "kiln-libfuzzer";
    const std::string key(64, 'a');
    const DiskCache cache(folder, 256 << 20);
    const fs::path path = folder / "a" / (key + ".kiln");
    writeFile(path, bytes);
    // libFuzzer learns checksums from comparisons, so a hit is right if it is the very file that the cache writes.
    const std::optional<std::string> found = cache.find(key);
    const std::string contents = found.value_or(std::string(bytes));
    cache.store(key, contents);
    if (cache.find(key) != contents || (found && readFile(path) != bytes))
        std::abort();
}

void loadImage(std::string_view bytes) {
    Device& device = openTarget("cpu");
    try {
        loadKernel(bytes, device, {});
        if (sealImage(bytes.substr(sealImage("").size())) != bytes)
            std::abort();
    } catch (const CompileError&) {
        const std::unique_ptr<Kernel> kernel = loadKernel(sealImage(bytes), device, {});
        kernel->throwsUseObjects();
        for (uint32_t site = 0; site < kernel->prepared().sites.size(); site++)
            kernel->report(site);
    }
}

void writeSeeds(const std::string& corpus) {
    const size_t sealBytes = sealImage("").size();
    unsigned count = 0;
    for (const fs::path& path : fs::directory_iterator(fs::path(corpus) / "recording")) {
        clr::Recording answers(readFile(path));
        const char* const name = std::array{"cpu", "cuda", "vulkan", "opencl"}[count++ % 4];
        try {
            clr::Clr clr(answers);
            const kiln_request request = requestOf(clr);
            Device& device = openTarget(name);
            Kernel kernel(device, request, answers);
            const std::string stem = std::to_string(count);
            writeFile(fs::path(corpus) / "cache" / (stem + "-prepared"), kernel.prepared().save());
            writeFile(fs::path(corpus) / "cache" / (stem + '-' + name), kernel.code(/*mayOverlap=*/false));
            writeFile(fs::path(corpus) / "image" / stem, saveKernel(kernel, device, request).substr(sealBytes));
        } catch (const std::runtime_error& error) {
            // Another device may ask what the recording lacks.
            llvm::errs() << "No seed for " << name << " from " << path.string() << ": " << error.what() << '\n';
        }
    }
}

} // namespace kiln::fuzz
