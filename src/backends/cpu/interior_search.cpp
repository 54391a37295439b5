#include "backends/cpu/interior_search.h"

#include <algorithm>
#include <cstdlib>

namespace kiln {
namespace {

/// Moves one face of the accepted `box` as near to `edge` as it can: by growing margins first, and then by bisection.
void extend(Box& box, int64_t& face, int64_t edge, llvm::function_ref<bool(const Box&)> accepts) {
    const int64_t inwards = face > edge ? 1 : -1;
    int64_t accepted = std::abs(face - edge), refused = -1;
    while (accepted - refused > 1) {
        const int64_t margin = refused + std::min(std::max<int64_t>(refused, 1), (accepted - refused) / 2);
        face = edge + inwards * margin;
        (accepts(box) ? accepted : refused) = margin;
    }
    face = edge + inwards * accepted;
}

} // namespace

std::optional<Box> findInterior(const Box& whole, llvm::function_ref<bool(const Box&)> accepts) {
    if (accepts(whole))
        return whole;
    std::array<int64_t, 3> centre = {};
    for (size_t axis = 0; axis < centre.size(); axis++)
        centre[axis] = whole.first[axis] + (whole.last[axis] - whole.first[axis]) / 2;
    for (const auto& seed : {centre, whole.first, whole.last}) {
        Box box = {seed, seed};
        if (!accepts(box))
            continue;
        for (size_t axis = 0; axis < seed.size(); axis++) {
            extend(box, box.first[axis], whole.first[axis], accepts);
            extend(box, box.last[axis], whole.last[axis], accepts);
        }
        return box;
    }
    return std::nullopt;
}

} // namespace kiln
