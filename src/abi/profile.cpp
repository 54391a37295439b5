#include "device/profile.h"

#include "abi/guard.h"

using namespace kiln;

struct kiln_profile : Profile {};

kiln_status kiln_profile_begin(kiln_profile** profile) {
    return guard([&] { *profile = new kiln_profile; });
}

void kiln_profile_end(kiln_profile* profile) {
    profile->detach();
}

int32_t kiln_profile_is_complete(kiln_profile* profile) {
    return profile->isComplete();
}

kiln_status kiln_profile_spans(kiln_profile* profile, const kiln_span** spans, int32_t* count) {
    return guard([&] {
        *spans = profile->spans().data();
        *count = static_cast<int32_t>(profile->spans().size());
    });
}

void kiln_profile_release(kiln_profile* profile) {
    delete profile;
}
