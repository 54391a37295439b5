#include "simd/keep_interleaved.h"

#include "simd/lane_builder.h"

#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/VectorUtils.h>

#include <deque>

using namespace llvm;

namespace kiln {
namespace {

/// The vector and the element of it that shuffles bring to `lane`.
std::pair<Value*, int> sourceOf(Value* vector, int lane) {
    while (auto* shuffle = dyn_cast<ShuffleVectorInst>(vector)) {
        const int count = static_cast<int>(cast<FixedVectorType>(shuffle->getOperand(0)->getType())->getNumElements());
        const int chosen = shuffle->getMaskValue(lane);
        if (chosen < 0)
            return {nullptr, 0};
        vector = shuffle->getOperand(chosen / count);
        lane = chosen % count;
    }
    return {vector, lane};
}

unsigned lanesOf(const Value* value) {
    const auto* type = dyn_cast<FixedVectorType>(value->getType());
    return type ? type->getNumElements() : 0;
}

/// One vector for each field. In memory's order they are `parts`, each with all fields of some of the lanes.
struct Bundle {
    Values fields;
    Values parts;
    bool isLoaded = false;

    Instruction* first() const { return cast<Instruction>(fields[0]); }
    Instruction* last() const {
        return cast<Instruction>(*max_element(
            fields, [](Value* a, Value* b) { return cast<Instruction>(a)->comesBefore(cast<Instruction>(b)); }));
    }
};

/// The bundle whose first part is `load`, if all of that is taken apart into fields.
std::optional<Bundle> loadedBundle(LoadInst& load, unsigned width) {
    const unsigned count = load.getNumUses();
    if (count < 2 || lanesOf(&load) < 2 * count || load.getType()->getScalarSizeInBits() < 32)
        return std::nullopt;
    Bundle bundle = {.fields = Values(count), .parts = {}, .isLoaded = true};
    for (Value* field : load.users()) {
        while (isa<ShuffleVectorInst>(field) && lanesOf(field) < width && field->hasOneUse())
            field = field->user_back();
        const auto [source, slot] = lanesOf(field) == width ? sourceOf(field, 0) : std::pair<Value*, int>();
        if (source != &load || std::cmp_greater_equal(slot, count) || bundle.fields[slot])
            return std::nullopt;
        bundle.fields[slot] = field;
    }
    const unsigned lanes = lanesOf(&load) / count;
    if (lanes * count != lanesOf(&load) || width % lanes != 0)
        return std::nullopt;
    for (const unsigned lane : seq(width)) {
        if (lane % lanes == 0)
            bundle.parts.push_back(sourceOf(bundle.fields[0], lane).first);
        for (const auto [slot, field] : enumerate(bundle.fields))
            if (sourceOf(field, lane) != std::pair<Value*, int>(bundle.parts.back(), lane % lanes * count + slot))
                return std::nullopt;
    }
    const auto isAlike = [&](Value* part) {
        return isa_and_present<LoadInst>(part) && part->getType() == load.getType();
    };
    return all_of(bundle.parts, isAlike) ? std::optional(bundle) : std::nullopt;
}

Values operandsOf(const Bundle& bundle, unsigned index) {
    return map_to_vector<4>(bundle.fields, [&](Value* field) { return cast<Instruction>(field)->getOperand(index); });
}

bool areSplats(const Values& vectors) {
    return all_of(vectors, [](Value* vector) { return getSplatValue(vector); });
}

class Interleaver {
public:
    Interleaver(Function& function, unsigned width)
        : function_(function), width_(width), builder_(function.getContext()) {}

    void run() {
        for (Instruction& instruction : instructions(function_))
            if (auto* load = dyn_cast<LoadInst>(&instruction))
                // Fields whose parts differ in size could not meet.
                if (auto bundle = loadedBundle(*load, width_);
                    bundle && (bundles_.empty() || (load->getType() == bundles_[0].parts[0]->getType() &&
                                                    bundle->fields.size() == bundles_[0].fields.size())))
                    add(std::move(*bundle));
        if (bundles_.empty())
            return;
        partType_ = bundles_[0].parts[0]->getType();
        partCount_ = bundles_[0].parts.size();
        // The list grows meanwhile.
        for (size_t next = 0; next < bundles_.size();)
            addUsers(Values(bundles_[next++].fields));
        for (bool dropped = true; dropped;)
            dropped = dropImpossible();
        if (savesShuffles())
            rewrite();
    }

private:
    void add(Bundle bundle) {
        Bundle& added = bundles_.emplace_back(std::move(bundle));
        for (Value* field : added.fields)
            bundleOf_[field] = &added;
    }

    Bundle* find(const Values& fields) const {
        Bundle* bundle = bundleOf_.lookup(fields[0]);
        return bundle && bundle->fields == fields ? bundle : nullptr;
    }

    auto live() {
        return make_filter_range(bundles_, [&](const Bundle& bundle) { return bundleOf_.contains(bundle.fields[0]); });
    }

    /// Adds each operation that all fields undergo.
    void addUsers(const Values& fields) {
        for (const Use& use : fields[0]->uses()) {
            const auto* model = cast<Instruction>(use.getUser());
            if (!isa<BinaryOperator, UnaryOperator, PHINode>(model))
                continue;
            Values users;
            for (Value* field : fields) {
                const auto twin = find_if(field->uses(), [&](const Use& other) {
                    auto* user = cast<Instruction>(other.getUser());
                    return other.getOperandNo() == use.getOperandNo() && !bundleOf_.contains(user) &&
                           !is_contained(users, user) && user->getParent() == model->getParent() &&
                           user->isSameOperationAs(model) &&
                           (!isa<PHINode>(user) ||
                            equal(cast<PHINode>(user)->blocks(), cast<PHINode>(model)->blocks()));
                });
                if (twin != field->use_end())
                    users.push_back(twin->getUser());
            }
            if (users.size() == fields.size())
                add({.fields = users, .parts = {}});
        }
    }

    /// The operation needs its operands in memory's order, and takes place where the last field's did.
    bool canInterleave(const Bundle& bundle) const {
        if (bundle.isLoaded || isa<PHINode>(bundle.first()))
            return true;
        const Instruction* last = bundle.last();
        const auto isEarly = [&](User* user) {
            const auto* reader = cast<Instruction>(user);
            return !bundleOf_.contains(user) && !isa<PHINode>(user) && reader->getParent() == last->getParent() &&
                   reader->comesBefore(last);
        };
        return none_of(bundle.fields, [&](Value* field) { return any_of(field->users(), isEarly); }) &&
               all_of(seq(last->getNumOperands()), [&](unsigned index) {
                   const Values operands = operandsOf(bundle, index);
                   return find(operands) || areSplats(operands);
               });
    }

    bool dropImpossible() {
        const size_t before = bundleOf_.size();
        for (const Bundle& bundle : live())
            if (!canInterleave(bundle))
                for (Value* field : bundle.fields)
                    bundleOf_.erase(field);
        return bundleOf_.size() < before;
    }

    /// Whether a use of a field still needs that field alone.
    bool isExit(const Use& use) const {
        const Bundle* user = bundleOf_.lookup(use.getUser());
        return !user || !find(operandsOf(*user, use.getOperandNo()));
    }

    static BasicBlock* blockOf(const Use& use) {
        auto* user = cast<Instruction>(use.getUser());
        return isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent();
    }

    bool savesShuffles() {
        const DominatorTree dominators(function_);
        const LoopInfo loops(dominators);
        const BranchProbabilityInfo odds(function_, loops);
        const BlockFrequencyInfo frequencies(function_, odds, loops);
        const auto weight = [&](BasicBlock* block) {
            return static_cast<double>(frequencies.getBlockFreq(block).getFrequency());
        };
        double saved = 0;
        for (const Bundle& bundle : live()) {
            saved += bundle.isLoaded ? weight(bundle.first()->getParent()) : 0;
            // A shuffle is the start of a store, which has to interleave the fields in any case.
            SmallSetVector<BasicBlock*, 4> exits;
            for (Value* field : bundle.fields)
                for (const Use& use : field->uses())
                    if (isExit(use) && !isa<ShuffleVectorInst>(use.getUser()))
                        exits.insert(bundle.isLoaded ? bundle.first()->getParent() : blockOf(use));
            for (BasicBlock* exit : exits)
                saved -= weight(exit);
            if (auto* phi = dyn_cast<PHINode>(bundle.first()))
                for (const auto [index, from] : enumerate(phi->blocks()))
                    if (const Values inputs = operandsOf(bundle, index); !find(inputs) && !areSplats(inputs))
                        saved -= weight(from);
        }
        return saved > 0;
    }

    /// The fields in memory's order, at the builder's position.
    Values partsOf(const Values& fields) {
        if (const Bundle* bundle = find(fields))
            return bundle->parts;
        const unsigned lanes = width_ / partCount_;
        Values parts;
        for (unsigned start = 0; start < width_; start += lanes) {
            if (all_equal(fields) && areSplats(fields)) {
                parts.push_back(builder_.CreateVectorSplat(lanes * fields.size(), getSplatValue(fields[0])));
                continue;
            }
            const Values pieces = map_to_vector<4>(fields, [&](Value* field) {
                return builder_.CreateShuffleVector(field, createSequentialMask(start, lanes, 0));
            });
            parts.push_back(builder_.CreateShuffleVector(concatenateVectors(builder_, pieces),
                                                         createInterleaveMask(lanes, fields.size())));
        }
        return parts;
    }

    /// Makes the operation on whole parts, and leaves its operands for later.
    void createParts(Bundle& bundle) {
        builder_.SetInsertPoint(bundle.last());
        while (bundle.parts.size() < partCount_) {
            Instruction* part = builder_.Insert(bundle.first()->clone());
            part->mutateType(partType_);
            for (Value* field : bundle.fields)
                part->andIRFlags(field);
            bundle.parts.push_back(part);
        }
    }

    void connectParts(const Bundle& bundle) {
        auto* phi = dyn_cast<PHINode>(bundle.first());
        DenseMap<BasicBlock*, Values> incoming;
        for (const unsigned index : seq(bundle.first()->getNumOperands())) {
            BasicBlock* from = phi ? phi->getIncomingBlock(index) : nullptr;
            builder_.SetInsertPoint(phi ? from->getTerminator() : cast<Instruction>(bundle.parts[0]));
            // Two edges from one block must bring one value.
            Values& operands = incoming[from];
            if (!phi || operands.empty())
                operands = partsOf(operandsOf(bundle, index));
            for (const auto [part, operand] : zip(bundle.parts, operands))
                cast<Instruction>(part)->setOperand(index, operand);
        }
    }

    /// Gives each remaining user its field, taken out of the parts in its own block, so mostly after the loop.
    void extractFields(const Bundle& bundle) {
        for (const auto [slot, field] : enumerate(bundle.fields)) {
            DenseMap<BasicBlock*, Value*> extracted;
            for (Use& use : make_early_inc_range(field->uses())) {
                if (bundleOf_.contains(use.getUser()))
                    continue;
                BasicBlock* block = blockOf(use);
                Value*& alone = extracted[block];
                if (!alone) {
                    const bool followsParts = block == bundle.first()->getParent() && !isa<PHINode>(field);
                    builder_.SetInsertPoint(followsParts ? bundle.last()->getIterator() : block->getFirstInsertionPt());
                    const auto mask = createStrideMask(slot, bundle.fields.size(), width_ / partCount_);
                    const Values pieces = map_to_vector<4>(
                        bundle.parts, [&](Value* part) { return builder_.CreateShuffleVector(part, mask); });
                    alone = pieces.size() == 1 ? pieces[0] : concatenateVectors(builder_, pieces);
                }
                use.set(alone);
            }
        }
    }

    /// A store of fields that were only just taken apart stores the part itself.
    void shortenStores() {
        for (Instruction& instruction : instructions(function_)) {
            if (!isa<StoreInst>(instruction) || instruction.getOperand(0)->getType() != partType_)
                continue;
            Value *stored = instruction.getOperand(0), *part = sourceOf(stored, 0).first;
            const auto isInPlace = [&](int lane) { return sourceOf(stored, lane) == std::pair(part, lane); };
            if (part && part->getType() == partType_ && all_of(seq<int>(lanesOf(stored)), isInPlace))
                instruction.setOperand(0, part);
        }
    }

    void rewrite() {
        SmallVector<Bundle*> computed;
        for (Bundle& bundle : live())
            if (!bundle.isLoaded)
                computed.push_back(&bundle);
        for (Bundle* bundle : computed)
            createParts(*bundle);
        for (const Bundle* bundle : computed)
            connectParts(*bundle);
        for (const Bundle* bundle : computed)
            extractFields(*bundle);
        shortenStores();
        for (const Bundle* bundle : computed)
            for (Value* field : bundle->fields)
                cast<Instruction>(field)->dropAllReferences();
        for (const Bundle* bundle : computed)
            for (Value* field : bundle->fields)
                cast<Instruction>(field)->eraseFromParent();
    }

    Function& function_;
    unsigned width_;
    IRBuilder<> builder_;
    Type* partType_ = nullptr;
    size_t partCount_ = 0;
    std::deque<Bundle> bundles_;
    DenseMap<const Value*, Bundle*> bundleOf_;
};

} // namespace

void keepInterleaved(Function& function, unsigned width) {
    Interleaver(function, width).run();
}

} // namespace kiln
