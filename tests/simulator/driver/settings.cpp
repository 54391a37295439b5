#include "driver/settings.h"

#include "failure.h"

#include <charconv>
#include <cstdlib>

namespace kiln::simulator {
namespace {

template <class Number>
void readNumber(const char* name, Number& number, std::string_view optionalPrefix = {}) {
    const char* value = std::getenv(name);
    if (value == nullptr || *value == '\0')
        return;
    std::string_view digits = value;
    if (digits.starts_with(optionalPrefix))
        digits.remove_prefix(optionalPrefix.size());
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc{} || end != digits.end() || digits.starts_with('-'))
        violation(CUDA_ERROR_INVALID_VALUE, name, " must be a whole number, not '", value, "'");
}

} // namespace

unsigned Settings::mostSharedBytes() const {
    switch (architecture) {
    case 75: return 64 << 10;
    case 80:
    case 87: return 163 << 10;
    case 90:
    case 100: return 227 << 10;
    default: return 99 << 10;
    }
}

Settings Settings::fromEnvironment() {
    Settings settings;
    readNumber("KILN_SIMULATOR_DEVICES", settings.deviceCount);
    readNumber("KILN_SIMULATOR_MEMORY", settings.memoryBytes);
    readNumber("KILN_SIMULATOR_ARCH", settings.architecture, "sm_");
    return settings;
}

} // namespace kiln::simulator
