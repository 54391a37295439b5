#include "backends/cpu/thresholds.h"

#include "support/error.h"

#include <cstdlib>
#include <string>

namespace kiln {

const Thresholds& thresholds() {
    static const Thresholds chosen = [] {
        const char* value = std::getenv("KILN_TUNE");
        const std::string mode = value ? value : "";
        if (!mode.empty() && mode != "eager")
            throw ArgumentError("KILN_TUNE is '" + mode + "', but can only be 'eager'.");
        return mode.empty() ? Thresholds() : Thresholds{0, 0, true};
    }();
    return chosen;
}

} // namespace kiln
