#include "shader/structure.h"

using namespace llvm;

namespace kiln::shader {
namespace {

using Kind = Statement::Kind;
using Statements = std::vector<Statement>;

constexpr unsigned maxDepth = 24;

/// A block of a loop's body, or an inner loop as a whole. Apart from `break`, the nodes of a body form a graph without
/// cycles, in which the edge back to the header leads to the end.
struct Node {
    BasicBlock* block = nullptr;
    Loop* loop = nullptr;
    /// Positions in the body's nodes, which are in reverse postorder.
    SmallVector<unsigned, 2> predecessors = {};
    /// The first node that every path from here comes to, unless it breaks.
    unsigned meeting = 0;
    /// The node in or behind whose code this one's stands.
    unsigned parent = 0;
    SmallVector<unsigned, 2> followers = {};
    unsigned depth = 0;
    bool isInBranch = false;
    bool isGuarded = false;
};

struct Body {
    Loop* loop = nullptr;
    std::vector<Node> nodes;
    DenseMap<BasicBlock*, unsigned> positions;
};

class Structurer {
public:
    explicit Structurer(Function& function) : dominators_(function), loops_(dominators_) {
        for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
            Loop* loop = loops_.getLoopFor(block);
            if (loop && loop->getHeader() == block)
                add(loop->getParentLoop(), {.block = block, .loop = loop});
            add(loop, {.block = block});
        }
    }

    Statements emitBody(Loop* loop, unsigned depth) {
        Body& body = bodies_.at(loop);
        findMeetings(body);
        place(body, depth);
        Statements statements;
        emitNode(body, 0, statements);
        return statements;
    }

private:
    void add(Loop* loop, Node node) {
        Body& body = bodies_[loop];
        body.loop = loop;
        body.positions[node.block] = body.nodes.size();
        body.nodes.push_back(std::move(node));
    }

    static SmallVector<BasicBlock*> targetsOf(const Node& node) {
        SmallVector<BasicBlock*> targets;
        if (node.loop)
            node.loop->getUniqueExitBlocks(targets);
        else
            append_range(targets, successors(node.block));
        return targets;
    }

    static void findMeetings(Body& body) {
        const unsigned end = body.nodes.size();
        for (unsigned position : reverse(seq(end))) {
            std::optional<unsigned> meeting;
            for (BasicBlock* target : targetsOf(body.nodes[position])) {
                auto found = body.positions.find(target);
                if (found == body.positions.end())
                    continue;
                unsigned next = found->second == 0 ? end : found->second;
                if (next != end)
                    body.nodes[next].predecessors.push_back(position);
                for (meeting = meeting.value_or(next); *meeting != next;) {
                    unsigned& earlier = *meeting < next ? *meeting : next;
                    earlier = body.nodes[earlier].meeting;
                }
            }
            body.nodes[position].meeting = meeting.value_or(end);
        }
    }

    /// Parents are dominators, as if the first node also led to each that would be too deep.
    void place(Body& body, unsigned depth) {
        std::vector<Node>& nodes = body.nodes;
        nodes[0].depth = depth;
        for (unsigned position = 1; position < nodes.size(); position++) {
            Node& node = nodes[position];
            node.parent = node.predecessors[0];
            for (unsigned other : node.predecessors)
                while (node.parent != other) {
                    unsigned& later = node.parent > other ? node.parent : other;
                    later = nodes[later].parent;
                }
            auto isCertain = [&] {
                unsigned reached = node.parent;
                while (reached < position)
                    reached = nodes[reached].meeting;
                return reached == position;
            };
            if (nodes[node.parent].depth >= maxDepth && !isCertain())
                node.parent = 0;

            Node& parent = nodes[node.parent];
            const bool isConditional = !isCertain();
            node.depth = parent.depth + isConditional;
            node.isInBranch =
                isConditional && !parent.loop && node.predecessors.size() == 1 && node.predecessors[0] == node.parent;
            node.isGuarded = isConditional && !node.isInBranch;
            if (!node.isInBranch)
                parent.followers.push_back(position);
            const unsigned ownDepth = body.loop ? body.loop->getLoopDepth() : 0;
            if (node.isGuarded || any_of(predecessors(node.block), [&](BasicBlock* from) {
                    return !(node.loop && node.loop->contains(from)) && loops_.getLoopDepth(from) > ownDepth + 1;
                }))
                flagged_.insert(node.block);
        }
    }

    void emitNode(const Body& body, unsigned position, Statements& out) {
        const Node& node = body.nodes[position];
        for (unsigned follower : node.followers)
            if (flagged_.contains(body.nodes[follower].block))
                out.push_back({Kind::Clear, body.nodes[follower].block});
        if (node.loop)
            emitLoop(body, node, out);
        else
            emitBlock(body, node.block, out);
        for (unsigned follower : node.followers) {
            const Node& next = body.nodes[follower];
            emitNode(body, follower, next.isGuarded ? out.emplace_back(Statement{Kind::IfSet, next.block}).body : out);
        }
    }

    void emitLoop(const Body& body, const Node& node, Statements& out) {
        out.push_back({.kind = Kind::Loop, .body = emitBody(node.loop, node.depth)});
        for (BasicBlock* target : targetsOf(node))
            if (!body.positions.contains(target))
                out.push_back({.kind = Kind::IfSet, .block = target, .body = {{Kind::Break}}});
    }

    void emitBlock(const Body& body, BasicBlock* block, Statements& out) {
        out.push_back({Kind::Code, block});
        auto* branch = dyn_cast<BranchInst>(block->getTerminator());
        if (!branch)
            return;
        if (branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
            return emitEdge(body, block, branch->getSuccessor(0), out);
        if (auto* known = dyn_cast<ConstantInt>(branch->getCondition()))
            return emitEdge(body, block, branch->getSuccessor(known->isZero()), out);

        Statement choice{Kind::Branch, block};
        emitEdge(body, block, branch->getSuccessor(0), choice.body);
        emitEdge(body, block, branch->getSuccessor(1), choice.otherwise);
        // Behind a `break`, the other side needs no `else`.
        Statements rest;
        if (!body.positions.contains(branch->getSuccessor(0)))
            rest.swap(choice.otherwise);
        else if (!body.positions.contains(branch->getSuccessor(1)))
            rest.swap(choice.body);
        out.push_back(std::move(choice));
        std::ranges::move(rest, std::back_inserter(out));
    }

    void emitEdge(const Body& body, BasicBlock* from, BasicBlock* to, Statements& out) {
        if (!to->phis().empty())
            out.push_back({Kind::Edge, from, to});
        auto found = body.positions.find(to);
        const bool leaves = found == body.positions.end();
        if (flagged_.contains(to) && (leaves || found->second != 0))
            out.push_back({Kind::Set, to});
        if (leaves)
            out.push_back({Kind::Break});
        else if (body.nodes[found->second].isInBranch)
            emitNode(body, found->second, out);
    }

    DominatorTree dominators_;
    LoopInfo loops_;
    std::map<Loop*, Body> bodies_;
    DenseSet<BasicBlock*> flagged_;
};

} // namespace

Statements structure(Function& function) {
    return Structurer(function).emitBody(nullptr, 0);
}

bool removeEmptyBlocks(Function& function) {
    bool changed = false;
    for (BasicBlock& block : make_early_inc_range(drop_begin(function)))
        if (const auto* branch = dyn_cast<BranchInst>(&block.front());
            branch && branch->isUnconditional() && block.getSinglePredecessor())
            changed |= TryToSimplifyUncondBranchFromEmptyBlock(&block);
    return changed;
}

bool runInOneTrip(Function& function) {
    SmallVector<Instruction*> normal;
    bool mayFail = false;
    for (BasicBlock& block : function) {
        if (block.getTerminator()->hasMetadata(failedReturn))
            mayFail = true;
        else if (succ_empty(&block))
            normal.push_back(block.getTerminator());
    }
    if (!mayFail || normal.empty())
        return false;

    LLVMContext& context = function.getContext();
    BasicBlock* header = &function.getEntryBlock();
    BranchInst::Create(header, BasicBlock::Create(context, "begin", &function, header));
    auto* latch = BasicBlock::Create(context, "once", &function);
    auto* end = BasicBlock::Create(context, "end", &function);
    BranchInst::Create(header, end, ConstantInt::getFalse(context), latch);
    ReturnInst::Create(context, end);
    for (Instruction* exit : normal)
        ReplaceInstWithInst(exit, BranchInst::Create(latch));
    return true;
}

} // namespace kiln::shader
