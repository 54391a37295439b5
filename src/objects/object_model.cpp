#include "objects/object_model.h"

namespace kiln {

ObjectModel modelOf(const Imported& imported, clr::Clr& clr) {
    return {
        .fieldBytes = [&](int32_t field) { return clr.field(field).type->size; },
        .elementBytes =
            [&](int32_t objectClass) {
                const clr::Type& type = *clr.classOf(objectClass).type;
                return type.kind == clr::TypeKind::Array ? type.element->size : 0;
            },
        .capturedIn =
            [&](int32_t field) {
                const auto known = imported.capturedInFields.find(field);
                return known != imported.capturedInFields.end() ? known->second
                                                                : CapturedClasses{imported.capturedClasses, false};
            },
        .onlyTestsForNull = [&](uint32_t site) { return imported.sites.at(site).kind == SiteKind::ArrayIndex; },
    };
}

} // namespace kiln
