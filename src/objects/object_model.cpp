#include "objects/object_model.h"

namespace kiln {
namespace {

bool mayInherit(clr::Clr& clr, const clr::Type* type, const clr::Type& owner) {
    if (type->kind == clr::TypeKind::Array)
        return false;
    // The owners of hidden fields are bases of nothing.
    if (owner.name.starts_with("Kiln.Clr."))
        return true;
    while (type && type != &owner)
        type = clr.relative(clr::Relative::Base, *type);
    return type != nullptr;
}

} // namespace

ObjectModel modelOf(const Imported& imported, clr::Clr& clr) {
    return {
        .fieldBytes = [&](int32_t field) { return clr.field(field).type->size; },
        .mayHave =
            [&, known = std::map<std::pair<int32_t, int32_t>, bool>()](int32_t objectClass, int32_t field) mutable {
                const clr::Type& owner = *clr.field(field).owner;
                auto [answer, isNew] = known.try_emplace({objectClass, owner.handle});
                return isNew ? answer->second = mayInherit(clr, clr.classOf(objectClass).type, owner) : answer->second;
            },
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
