#include "targets.h"

#include <llvm/ADT/StringSwitch.h>

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

using namespace kiln;

namespace {

using Target = void (*)(std::string_view);
Target target = nullptr;

} // namespace

/// libFuzzer leaves alone the options that start with two dashes.
extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    llvm::StringRef first = *count > 1 ? (*arguments)[1] : "";
    if (first.consume_front("--seeds=")) {
        fuzz::writeSeeds(first.str());
        std::exit(0);
    }
    target = llvm::StringSwitch<Target>(first)
                 .Case("--cil", fuzz::importCil)
                 .Case("--recording", fuzz::readRecording)
                 .Case("--cache", fuzz::readCacheEntry)
                 .Case("--image", fuzz::loadImage)
                 .Default(nullptr);
    if (!target) {
        llvm::errs() << "usage: kiln-libfuzzer --cil|--recording|--cache|--image [LIBFUZZER_ARGUMENT...]\n"
                        "       kiln-libfuzzer --seeds=CORPUS\n";
        std::exit(2);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    try {
        target({reinterpret_cast<const char*>(data), size});
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the C interface reports each as an error.
    }
    return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed) {
    return target == fuzz::importCil ? fuzz::mutateCil(data, size, capacity, seed)
                                     : LLVMFuzzerMutate(data, size, capacity);
}
