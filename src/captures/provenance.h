#pragma once

#include "captures/plan.h"
#include "clr/clr.h"

#include <llvm/IR/Module.h>

#include <set>

namespace kiln {

/// Something that a reference may be, or that a pointer may point into.
struct Place {
    enum Kind {
        /// The owner itself.
        Object,
        /// Its field `member`.
        Field,
        /// Its elements, of the type `member`.
        Data,
        /// The item's own memory, which `storage` made.
        Private,
        /// Wherever an unmanaged pointer leads.
        Host,
    };
    /// Owners other than nodes. Those from `firstMade` down each stand for all objects of one New marker.
    static constexpr int32_t statics = -1, anyCaptured = -2, firstMade = -3;
    static constexpr int64_t anyOffset = -1;

    Kind kind;
    int32_t owner = statics;
    clr::Handle member = 0;
    /// Within a field.
    int64_t offset = 0;
    const llvm::Value* storage = nullptr;

    bool isMember() const { return kind == Field || kind == Data; }
    bool isMade() const { return owner <= firstMade; }
    /// Whether it is known before the launch which object this is.
    bool hasPath() const { return owner >= statics; }
    Place whole() const { return {kind, owner, member}; }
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

std::vector<Access> accessesOf(llvm::Module& module);

/// Finds which objects each value may stand for. A captured object is a node if a path of fields from the delegate's
/// target or a static leads to it; those in arrays and in cycles are all one. Control flow is ignored, and each piece
/// of private memory is taken as a whole.
class Provenance {
public:
    struct Node {
        PlanEntry path;
        /// The static type, where that is known.
        const clr::Type* type;
        /// The load that first reached it.
        const llvm::Instruction* origin;
    };

    Provenance(llvm::Module& module, clr::Clr& clr);

    const Places& of(const llvm::Value* value) const;

    /// The node for one reference within a field.
    int32_t child(const Place& field, const clr::Leaf& leaf, const llvm::Instruction* origin = nullptr);
    /// The references that an access of a field touches.
    std::vector<clr::Leaf> referencesAt(const Place& field, uint64_t bytes);

    const std::vector<Node>& nodes() const { return nodes_; }
    /// For each owner, the objects that the kernel stores in it. All captured owners are `anyCaptured`.
    const std::map<int32_t, std::set<int32_t>>& holds() const { return holds_; }
    /// The fields of nodes at which paths were cut off.
    const Places& pathEnds() const { return pathEnds_; }

private:
    int32_t nodeFor(const PlanEntry& path, const clr::Type* type, const llvm::Instruction* origin);
    bool visit(llvm::Instruction& instruction);
    bool visitCall(const llvm::CallInst& call);
    bool add(const llvm::Value* value, const Places& places);
    Places ofMarker(const llvm::CallInst& call);
    Places loadedBy(const llvm::Instruction& load, const llvm::Value* pointer);
    void addCapturedContents(Places& found, const Place& place, const llvm::Instruction& load);
    Places shifted(const llvm::GetElementPtrInst& address);
    bool storeInto(const llvm::Value* pointer, const Places& stored);
    bool leadsBackTo(int32_t node, const llvm::Instruction& load) const;

    clr::Clr& clr_;
    std::vector<Node> nodes_;
    std::map<PlanEntry, int32_t> numbers_;
    std::map<const llvm::Value*, int32_t> made_;
    /// A function's are those that it returns.
    std::map<const llvm::Value*, Places> places_;
    /// What the kernel has stored in each piece of memory.
    std::map<Place, Places> contents_;
    std::map<int32_t, std::set<int32_t>> holds_;
    Places pathEnds_;
};

} // namespace kiln
