#include "simd/linearize.h"

#include "simd/costs.h"
#include "simd/count_trips.h"
#include "simd/lane_calls.h"

using namespace llvm;

namespace kiln {
namespace {

/// A region that costs less than this runs even for no lane: the test would be as dear, and may be mispredicted.
constexpr double leastCostToSkip = 12;

/// The lanes that wait to run a block.
struct Party {
    Value* mask = nullptr;
    /// What they bring for each of the block's phis.
    SmallVector<Value*, 4> values;
    bool surelyActive = false;
};

/// All lanes of the current loop, by the position of the block that they wait for. The first party runs next.
using Waiting = std::map<unsigned, Party>;

/// The end of a block that has no terminator yet.
struct Edge {
    BasicBlock* from = nullptr;
    Waiting waiting;
};

/// The lanes with which a block was entered, and the masks of those that waited meanwhile.
struct Entry {
    Value* mask = nullptr;
    bool surelyActive = false;
    SmallVector<std::pair<unsigned, Value*>> others;

    static Entry of(const Waiting& waiting) {
        Entry entry{waiting.begin()->second.mask, waiting.begin()->second.surelyActive, {}};
        for (const auto& [target, party] : drop_begin(waiting))
            entry.others.emplace_back(target, party.mask);
        return entry;
    }
};

/// Runs the function symbolically in block order. Where control flow meets, so do the waiting lanes, through phis.
class Linearizer {
public:
    Linearizer(const BlockOrder& order, Shapes& shapes)
        : order_(order), shapes_(shapes), builder_(order.function().getContext()), nodes_(order.blocks().size()) {
        for (auto [node, block] : zip(nodes_, order.blocks())) {
            append_range(node.phis, make_pointer_range(block->phis()));
            for (const Instruction& instruction : *block) {
                node.cost += shapes.isVarying(&instruction) ? operationCost(instruction) : 0;
                node.needsLane |= needsLane(instruction);
            }
            node.needsLane |= order.loops().isLoopHeader(block);
        }
    }

    BlockMasks run(Value* entryMask) {
        BasicBlock* entry = order_.blocks().front();
        nodes_[0].entry = {entryMask, true, {}};
        frames_.emplace_back();
        leaveBlock(entry, {}, entryMask, true);
        runBlocks(order_.blocks().drop_front());
        for (const Node& node : nodes_)
            for (PHINode* phi : node.phis) {
                shapes_.forget(phi);
                phi->eraseFromParent();
            }
        for (PHINode* live : liveMasks_)
            countTrips(*live, shapes_);
        return std::move(masks_);
    }

private:
    struct Node {
        SmallVector<PHINode*, 4> phis;
        double cost = 0;
        bool needsLane = false;
        SmallVector<Edge, 1> incoming;
        /// For a header, that of the whole loop.
        Entry entry;
    };

    /// A loop in progress, or the function.
    struct Frame {
        const Loop* loop = nullptr;
        Entry iteration;
        SmallVector<Edge, 1> repeating;
        SmallVector<Edge, 2> leaving;
    };

    static bool needsLane(const Instruction& instruction) {
        return !isa<PHINode>(instruction) && !instruction.isTerminator() &&
               (instruction.mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(&instruction) ||
                isQuery(&instruction, LaneQuery::All));
    }

    void runBlocks(ArrayRef<BasicBlock*> blocks) {
        while (!blocks.empty()) {
            const Loop* loop = order_.loops()[blocks.front()];
            const bool isInner = loop != frames_.back().loop;
            Edge edge = arrive(blocks.front());
            Party party = std::move(edge.waiting.extract(edge.waiting.begin()).mapped());
            if (isInner)
                runLoop(*loop, edge, std::move(party));
            else
                runBlock(blocks.front(), std::move(edge), party);
            blocks = blocks.drop_front(isInner ? loop->getNumBlocks() : 1);
        }
    }

    /// Joins the edges into `block`, and jumps over its region if no lane has come.
    Edge arrive(BasicBlock* block) {
        const unsigned position = order_.position(block);
        Node& node = nodes_[position];
        Edge edge = join(node.incoming, block);
        Party& party = edge.waiting.at(position);
        party.surelyActive |= edge.waiting.size() == 1;

        // If no other party has grown since the dominator, all of its lanes are here.
        const BasicBlock* parent = order_.parent(block);
        const Entry& dominator =
            isHeaderOfCurrentLoop(parent) ? frames_.back().iteration : nodes_[order_.position(parent)].entry;
        if (Entry::of(edge.waiting).others == dominator.others) {
            party.mask = dominator.mask;
            party.surelyActive |= dominator.surelyActive;
        }

        if (!party.surelyActive && isWorthSkipping(block)) {
            Waiting rest(std::next(edge.waiting.begin()), edge.waiting.end());
            const auto [taken, skipped] = fork(edge.from, any(edge.from, party.mask));
            send({skipped, std::move(rest)});
            edge.from = taken;
            party.surelyActive = true;
        }
        node.entry = Entry::of(edge.waiting);
        return edge;
    }

    bool isHeaderOfCurrentLoop(const BasicBlock* block) const {
        return frames_.back().loop && frames_.back().loop->getHeader() == block;
    }

    bool isWorthSkipping(BasicBlock* block) const {
        if (nodes_[order_.position(block)].needsLane)
            return true;
        double cost = 0;
        for (const Node& node : ArrayRef(nodes_).slice(order_.position(block), order_.region(block).size())) {
            // Such a block has a test of its own.
            if (node.needsLane)
                break;
            cost += node.cost;
        }
        return cost >= leastCostToSkip;
    }

    void runBlock(BasicBlock* block, Edge edge, const Party& party) {
        jump(edge.from, block);
        for (const auto [phi, value] : zip(nodes_[order_.position(block)].phis, party.values))
            phi->replaceAllUsesWith(value);
        leaveBlock(block, std::move(edge.waiting), party.mask, party.surelyActive);
    }

    void leaveBlock(BasicBlock* block, Waiting waiting, Value* mask, bool surelyActive) {
        masks_[block] = mask;
        auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        if (!branch)
            return;
        const SmallVector<BasicBlock*, 2> targets(successors(block));
        Value* condition = branch->isConditional() ? branch->getCondition() : nullptr;
        MDNode* odds = branch->getMetadata(LLVMContext::MD_prof);
        branch->eraseFromParent();
        builder_.SetInsertPoint(block);

        const auto partyFor = [&](BasicBlock* target, Value* lanes, bool active) {
            Party party{lanes, {}, active};
            for (PHINode* phi : nodes_[order_.position(target)].phis)
                party.values.push_back(phi->getIncomingValueForBlock(block));
            return party;
        };
        const auto sendAll = [&](BasicBlock* from, BasicBlock* target) {
            Edge edge{from, waiting};
            add(edge, order_.position(target), partyFor(target, mask, surelyActive), mask);
            send(std::move(edge));
        };
        if (!condition) {
            sendAll(block, targets[0]);
        } else if (shapes_.isUniform(condition)) {
            const auto [whenTrue, whenFalse] = fork(block, surelyActive ? condition : builder_.CreateFreeze(condition));
            block->getTerminator()->setMetadata(LLVMContext::MD_prof, odds);
            sendAll(whenTrue, targets[0]);
            sendAll(whenFalse, targets[1]);
        } else {
            Edge edge{block, std::move(waiting)};
            const std::array sides = {condition, varying(builder_.CreateNot(condition))};
            for (const auto [target, side] : zip(targets, sides)) {
                // A select, because the condition may be poison in inactive lanes.
                Value* lanes = isa<Constant>(mask) ? side : varying(builder_.CreateLogicalAnd(mask, side));
                add(edge, order_.position(target), partyFor(target, lanes, false), mask);
            }
            send(std::move(edge));
        }
    }

    void runLoop(const Loop& loop, const Edge& outside, Party entering) {
        BasicBlock* header = loop.getHeader();
        const unsigned position = order_.position(header);
        const bool divergent = shapes_.isDivergent(&loop);
        Value* const entryMask = entering.mask;

        // A divergent loop carries the lanes that have left it, and their values, through the later iterations.
        Waiting first = {{position, std::move(entering)}};
        SmallVector<BasicBlock*> exits;
        if (divergent)
            loop.getUniqueExitBlocks(exits);
        for (BasicBlock* exit : exits)
            first[order_.position(exit)] = nobody(order_.position(exit));

        BasicBlock* top = newBlock("iteration", header);
        jump(outside.from, top);
        builder_.SetInsertPoint(top);
        Waiting carried = first;
        for (auto& [target, party] : carried)
            for (unsigned slot = divergent ? 0 : 1; slot <= party.values.size(); ++slot) {
                PHINode* phi = newPhi(target, slot);
                phi->addIncoming(slotOf(party, slot), outside.from);
                slotOf(party, slot) = phi;
            }

        Waiting others = carried;
        const Party current = std::move(others.extract(position).mapped());
        if (divergent)
            liveMasks_.push_back(cast<PHINode>(current.mask));
        frames_.push_back({&loop, Entry::of(carried), {}, {}});
        runBlock(header, {top, std::move(others)}, current);
        runBlocks(order_.blocks().slice(position + 1, loop.getNumBlocks() - 1));
        Edge back = repeat(header);
        jump(back.from, top);
        for (auto& [target, party] : carried)
            for (unsigned slot = divergent ? 0 : 1; slot <= party.values.size(); ++slot)
                cast<PHINode>(slotOf(party, slot))->addIncoming(slotOf(back.waiting.at(target), slot), back.from);

        Frame frame = frames_.pop_back_val();
        for (Edge& leaving : frame.leaving) {
            if (leaving.waiting.size() == 1) {
                leaving.waiting.begin()->second.mask = entryMask;
                leaving.waiting.begin()->second.surelyActive = true;
            }
            Edge edge{leaving.from, outside.waiting};
            for (const auto& [target, party] : leaving.waiting)
                add(edge, target, party, party.mask);
            send(std::move(edge));
        }
    }

    /// The back edge of the current loop, which is taken only if a lane wants another iteration.
    Edge repeat(BasicBlock* header) {
        Edge edge = join(frames_.back().repeating, header);
        const Party& party = edge.waiting.begin()->second;
        if (party.surelyActive || edge.waiting.size() == 1)
            return edge;
        const auto [again, done] = fork(edge.from, any(edge.from, party.mask));
        send({done, Waiting(std::next(edge.waiting.begin()), edge.waiting.end())});
        edge.from = again;
        return edge;
    }

    /// Lets `party` wait for the block at `target`, together with those who already do.
    /// Its values go to the lanes of `written`, which may hold more lanes than the party's, but none of those.
    void add(Edge& edge, unsigned target, const Party& party, Value* written) {
        const auto [found, isFirst] = edge.waiting.try_emplace(target, party);
        if (isFirst)
            return;
        Party& present = found->second;
        for (const auto [phi, old, value] : zip(nodes_[target].phis, present.values, party.values)) {
            if (old == value || isa<UndefValue>(value))
                continue;
            builder_.SetInsertPoint(edge.from);
            // A phi that is not varying gets all its lanes from one edge.
            Value* chosen = shapes_.isVarying(phi) ? written : any(edge.from, party.mask);
            old = builder_.Insert(SelectInst::Create(chosen, value, old), phi->getName());
            shapes_.set(old, shapes_.of(phi));
        }
        builder_.SetInsertPoint(edge.from);
        present.mask = varying(builder_.Insert(BinaryOperator::CreateOr(present.mask, party.mask)));
        present.surelyActive |= party.surelyActive;
    }

    void send(Edge edge) {
        Frame& frame = frames_.back();
        const unsigned next = edge.waiting.begin()->first;
        if (isHeaderOfCurrentLoop(order_.blocks()[next]))
            frame.repeating.push_back(std::move(edge));
        else if (frame.loop && !frame.loop->contains(order_.blocks()[next]))
            frame.leaving.push_back(std::move(edge));
        else
            nodes_[next].incoming.push_back(std::move(edge));
    }

    Edge join(SmallVectorImpl<Edge>& edges, BasicBlock* before) {
        if (edges.size() == 1)
            return edges.pop_back_val();
        Edge joined{newBlock("join", before), {}};
        for (const Edge& edge : edges) {
            jump(edge.from, joined.from);
            joined.waiting.insert(edge.waiting.begin(), edge.waiting.end());
        }
        builder_.SetInsertPoint(joined.from);
        for (auto& [target, party] : joined.waiting) {
            SmallVector<Party*, 4> parts;
            for (Edge& edge : edges) {
                parts.push_back(&edge.waiting.try_emplace(target, nobody(target)).first->second);
                party.surelyActive &= parts.back()->surelyActive;
            }
            for (unsigned slot = 0; slot <= party.values.size(); ++slot) {
                if (all_of(parts, [&](Party* part) { return slotOf(*part, slot) == slotOf(party, slot); }))
                    continue;
                PHINode* phi = newPhi(target, slot);
                for (const auto [edge, part] : zip(edges, parts))
                    phi->addIncoming(slotOf(*part, slot), edge.from);
                slotOf(party, slot) = phi;
            }
        }
        edges.clear();
        return joined;
    }

    /// Slot 0 of a party is its mask, and the others are its values.
    static Value*& slotOf(Party& party, unsigned slot) { return slot == 0 ? party.mask : party.values[slot - 1]; }

    PHINode* newPhi(unsigned target, unsigned slot) {
        if (slot == 0)
            return cast<PHINode>(varying(builder_.CreatePHI(builder_.getInt1Ty(), 2, "mask")));
        const PHINode* original = nodes_[target].phis[slot - 1];
        PHINode* phi = builder_.CreatePHI(original->getType(), 2, original->getName());
        shapes_.set(phi, shapes_.of(original));
        return phi;
    }

    Party nobody(unsigned target) {
        Party party{builder_.getFalse(), {}, false};
        for (const PHINode* phi : nodes_[target].phis)
            party.values.push_back(PoisonValue::get(phi->getType()));
        return party;
    }

    Value* varying(Value* value) {
        if (isa<Instruction>(value))
            shapes_.set(value, Shape::varying());
        return value;
    }

    Value* any(BasicBlock* block, Value* mask) {
        builder_.SetInsertPoint(block);
        return createQuery(builder_, LaneQuery::Any, mask);
    }

    std::pair<BasicBlock*, BasicBlock*> fork(BasicBlock* from, Value* condition) {
        BasicBlock* whenFalse = newBlock("edge", from->getNextNode());
        BasicBlock* whenTrue = newBlock("edge", whenFalse);
        BranchInst::Create(whenTrue, whenFalse, condition, from);
        return {whenTrue, whenFalse};
    }

    static void jump(BasicBlock* from, BasicBlock* to) { BranchInst::Create(to, from); }

    BasicBlock* newBlock(const char* name, BasicBlock* before) {
        return BasicBlock::Create(builder_.getContext(), name, &order_.function(), before);
    }

    const BlockOrder& order_;
    Shapes& shapes_;
    IRBuilder<> builder_;
    std::vector<Node> nodes_;
    SmallVector<Frame, 4> frames_;
    SmallVector<PHINode*> liveMasks_;
    BlockMasks masks_;
};

} // namespace

BlockMasks linearize(const BlockOrder& order, Shapes& shapes, Value* entryMask) {
    return Linearizer(order, shapes).run(entryMask);
}

} // namespace kiln
