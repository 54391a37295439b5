#include "clr/clr.h"
#include "support/bytes.h"

#include <algorithm>

namespace kiln::clr {
namespace {

constexpr size_t mostLeaves = 64;

/// Covers [begin, end) with aligned integers.
void fillGap(std::vector<Leaf>& leaves, uint32_t begin, uint32_t end) {
    while (begin < end) {
        TypeKind kind = TypeKind::U8;
        for (TypeKind wider : {TypeKind::U16, TypeKind::U32})
            if (begin % sizeOf(wider) == 0 && begin + sizeOf(wider) <= end)
                kind = wider;
        leaves.push_back({begin, kind});
        begin = leaves.back().end();
    }
}

/// Keeps the first of any members of a union.
std::vector<Leaf> withoutOverlap(const std::vector<Leaf>& leaves, uint32_t size, bool gapsCount) {
    std::map<uint32_t, Leaf> byOffset;
    for (Leaf leaf : leaves)
        byOffset.try_emplace(leaf.offset, leaf);
    std::vector<Leaf> result;
    uint32_t covered = 0;
    for (auto [offset, leaf] : byOffset) {
        if (offset < covered)
            continue;
        if (gapsCount)
            fillGap(result, covered, leaf.offset);
        result.push_back(leaf);
        covered = leaf.end();
    }
    if (gapsCount)
        fillGap(result, covered, size);
    return result;
}

} // namespace

const Type* laneType(const Type& type) {
    bool isVector =
        type.has(Type::Library) && type.arguments.size() == 1 &&
        (type.name.starts_with("System.Runtime.Intrinsics.Vector") || type.name == "System.Numerics.Vector`1");
    return isVector && type.kind == TypeKind::Struct && type.arguments[0]->has(Type::Primitive) ? type.arguments[0]
                                                                                                : nullptr;
}

const Type& storedAs(Clr& clr, const Type& element) {
    if (isReference(element.kind))
        return clr.type(CoreType::Object);
    if (!isInteger(element.kind))
        return element;
    return clr.type(static_cast<TypeKind>(static_cast<int32_t>(element.kind) - !isSigned(element.kind)));
}

const Layout& Clr::layout(const Type& type) {
    // No block has references, so that marks an entry which is being made. Only a damaged recording leads back to one.
    auto [entry, isNew] = layouts_.try_emplace(type.handle, Layout{{}, true, true});
    Layout& result = entry->second;
    if (!isNew && result.isBlock && result.hasReferences)
        throw InternalError("a struct contains itself");
    if (!isNew)
        return result;
    result = type.kind == TypeKind::Struct
                 ? structLayout(type)
                 : Layout{{{0, type.kind, &type}}, false, isReference(type.kind), isAddress(type.kind)};
    return result;
}

Layout Clr::structLayout(const Type& type) {
    std::vector<std::pair<uint32_t, const Type*>> members;
    bool gapsCount = false;
    // A vector declares its lanes as ulongs, which would hide its floats from the optimiser.
    if (const Type* lane = laneType(type)) {
        members.emplace_back(0, lane);
    } else {
        std::string answer = oracle_.ask(Question::Layout, type.handle, 0);
        ByteReader in(answer);
        gapsCount = in.read<int32_t>();
        for (Handle handle : in.readList<Handle>())
            members.emplace_back(field(handle).offset, field(handle).type);
    }
    auto liesOutside = [&](auto member) {
        return member.second->size == 0 || uint64_t{member.first} + member.second->size > type.size;
    };
    if (std::ranges::any_of(members, liesOutside))
        throw InternalError("the fields of " + type.name + " do not fit its size");

    Layout result;
    for (auto [offset, member] : members) {
        result.hasReferences |= layout(*member).hasReferences;
        result.hasAddresses |= layout(*member).hasAddresses;
    }
    bool isPlain = !result.hasReferences && !result.hasAddresses;
    if (isPlain && type.size > mostLeaves * 8)
        return {.leaves = {}, .isBlock = true};

    // Inline arrays and fixed buffers declare only their first element.
    if (members.size() == 1 && members[0].first == 0) {
        const Type* element = members[0].second;
        for (uint32_t offset = element->size; offset + element->size <= type.size; offset += element->size)
            members.emplace_back(offset, element);
    }
    for (auto [offset, member] : members) {
        if (layout(*member).isBlock)
            fillGap(result.leaves, offset, offset + member->size);
        for (Leaf leaf : layout(*member).leaves)
            result.leaves.push_back({offset + leaf.offset, leaf.kind, leaf.type});
    }
    result.leaves = withoutOverlap(result.leaves, type.size, gapsCount);
    if (isPlain && result.leaves.size() > mostLeaves)
        return {.leaves = {}, .isBlock = true};
    return result;
}

} // namespace kiln::clr
