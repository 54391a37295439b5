#pragma once

#include "captures/plan.h"
#include "import/refusals.h"

#include <set>

namespace kiln {

/// Something that a reference may be, or that a pointer may point into.
struct Place {
    enum Kind {
        /// The node itself.
        Object,
        /// A field of the node, or a static one where the node is -1.
        Field,
        /// The node's elements.
        Data,
        /// The item's own memory, which `storage` made.
        Private,
        /// Wherever an unmanaged pointer leads.
        Host,
    };
    static constexpr int64_t anyOffset = -1;

    Kind kind;
    int32_t node = -1;
    clr::Handle field = 0;
    /// Within a field.
    int64_t offset = 0;
    const llvm::Value* storage = nullptr;

    Place whole() const { return {kind, node, field}; }
    auto operator<=>(const Place&) const = default;
};

using Places = std::set<Place>;

/// One use of memory by an instruction.
struct Access {
    llvm::Instruction* instruction;
    llvm::Value* pointer;
    /// RegionUse::Flags.
    uint32_t flags;
    /// 0 where that is not known.
    uint64_t bytes;
};

std::vector<Access> accessesOf(llvm::Function& function);

/// Finds which captured objects each value of the item function may stand for, as paths of fields from the delegate's
/// target and from statics. It ignores control flow, and takes each piece of private memory as a whole.
class Provenance {
public:
    struct Node {
        PlanEntry path;
        /// The static type, or null for a literal.
        const clr::Type* type;
        /// The load that first reached it.
        const llvm::Instruction* origin;
    };

    Provenance(llvm::Function& item, clr::Clr& clr);

    const Places& of(const llvm::Value* value) const;

    /// The node for one reference within a field.
    int32_t child(const Place& field, const clr::Leaf& leaf, const llvm::Instruction* origin = nullptr);
    /// The references that an access of a field touches.
    std::vector<clr::Leaf> referencesAt(const Place& field, uint64_t bytes);

    const std::vector<Node>& nodes() const { return nodes_; }
    const std::vector<PlacedRefusal>& refusals() const { return refusals_; }

private:
    int32_t nodeFor(const PlanEntry& path, const clr::Type* type, const llvm::Instruction* origin);
    bool visit(llvm::Instruction& instruction);
    Places ofMarker(const llvm::CallInst& call);
    Places loadedBy(const llvm::Instruction& load, const llvm::Value* pointer);
    Places shifted(const llvm::GetElementPtrInst& address);
    bool storeInto(const llvm::Value* pointer, const Places& stored);
    bool leadsBackTo(int32_t node, const llvm::Instruction& load) const;

    clr::Clr& clr_;
    std::vector<Node> nodes_;
    std::map<PlanEntry, int32_t> numbers_;
    std::map<const llvm::Value*, Places> places_;
    /// What has been stored in each piece of private memory.
    std::map<const llvm::Value*, Places> contents_;
    std::vector<PlacedRefusal> refusals_;
};

} // namespace kiln
