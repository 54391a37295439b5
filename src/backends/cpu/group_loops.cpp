#include "backends/cpu/group_loops.h"

#include "backends/cpu/entry_points.h"
#include "backends/cpu/group_memory.h"
#include "backends/cpu/group_widths.h"
#include "backends/cpu/stack_rows.h"
#include "ir/group.h"
#include "ir/positions.h"

#include <llvm/IR/MDBuilder.h>

#include <numeric>

using namespace llvm;

namespace kiln {
namespace {

class GroupBuilder {
public:
    GroupBuilder(const GroupItem& item, const SplitItem& split, const GroupShape& group, const TargetMachine& target,
                 unsigned requestedWidth)
        : item_(item), split_(split), group_(group), target_(target), requestedWidth_(requestedWidth),
          builder_(item.function->getContext()) {}

    GroupFunction build() {
        declare();
        for (Type* type : split_.variables)
            variables_.push_back(builder_.CreateAlloca(type));
        for (size_t number = 0; number < split_.regions.size(); number++)
            starts_.push_back(newBlock("region" + Twine(number)));
        builder_.CreateBr(starts_[0]);
        addEnds();
        for (const auto [region, start] : zip_equal(split_.regions, starts_)) {
            builder_.SetInsertPoint(start);
            runRegion(region);
        }
        for (CallInst* call : calls_)
            inlineAndDeleteCallee(*call, /*sharesStack=*/true);
        EliminateUnreachableBlocks(*result_.function);
        lowerGroupAtomics(*result_.function);
        return result_;
    }

private:
    void declare() {
        SmallVector<Type*> types;
        for (const Argument& parameter : item_.function->args())
            if (!item_.isOfItem(parameter.getArgNo()))
                types.push_back(parameter.getType());
        types.append(2, builder_.getPtrTy());
        result_.function = Function::Create(FunctionType::get(builder_.getInt1Ty(), types, false),
                                            GlobalValue::InternalLinkage, "kiln.group", item_.function->getParent());
        result_.scratchBytes = scratchAlignment;
        Argument* own = result_.function->arg_begin();
        for (const Argument& parameter : item_.function->args()) {
            AttrBuilder facts(builder_.getContext(), parameter.getAttributes());
            if (item_.isOfItem(parameter.getArgNo())) {
                itemArguments_.push_back(PoisonValue::get(parameter.getType()));
            } else {
                own->addAttrs(facts);
                itemArguments_.push_back(own++);
            }
        }
        fault_ = own++;
        builder_.SetInsertPoint(newBlock("entry"));
        scratch_ = builder_.CreateInBoundsPtrAdd(own, builder_.getInt64(scratchAlignment));
    }

    BasicBlock* newBlock(const Twine& name) {
        return BasicBlock::Create(builder_.getContext(), name, result_.function);
    }

    Value* faultWord(size_t offset, unsigned index = 0) {
        return builder_.CreatePtrAdd(fault_, builder_.getInt64(offset + index * sizeof(uint64_t)));
    }

    void addEnds() {
        builder_.SetInsertPoint(done_ = newBlock("done"));
        builder_.CreateRet(builder_.getTrue());

        BasicBlock* failed = newBlock("failed");
        builder_.SetInsertPoint(failed);
        failingItem_ = builder_.CreatePHI(builder_.getInt64Ty(), 2);
        for (const unsigned axis : seq(item_.rank)) {
            Value* local = emitLocalIndex(builder_, failingItem_, group_, axis);
            Value* first = builder_.CreateMul(builder_.CreateZExt(result_.function->getArg(axis), local->getType()),
                                              builder_.getInt64(group_.size.at(axis)));
            builder_.CreateStore(builder_.CreateAdd(first, local), faultWord(offsetof(kiln_fault, index), axis));
        }
        builder_.CreateRet(builder_.getFalse());

        builder_.SetInsertPoint(diverged_ = newBlock("diverged"));
        builder_.CreateStore(builder_.getInt64(divergentBarrierSite), faultWord(offsetof(kiln_fault, site)));
        builder_.CreateBr(failed);
        failingItem_->addIncoming(builder_.getInt64(0), diverged_);
    }

    /// A region reports a fault with its own indices.
    BasicBlock* addFailure(const BarrierRegion& region) {
        const IRBuilderBase::InsertPointGuard position(builder_);
        builder_.SetInsertPoint(newBlock("failed"));
        Value* flat = builder_.getInt64(0);
        for (const unsigned axis : reverse(seq(BarrierRegion::rank)))
            flat = builder_.CreateAdd(
                builder_.CreateMul(flat, builder_.getInt64(region.extent.at(axis))),
                builder_.CreateLoad(builder_.getInt64Ty(), faultWord(offsetof(kiln_fault, index), axis)));
        failingItem_->addIncoming(flat, builder_.GetInsertBlock());
        return builder_.CreateBr(failingItem_->getParent())->getParent();
    }

    void runRegion(const BarrierRegion& region) {
        arguments_ = itemArguments_;
        for (const unsigned variable : region.variables)
            arguments_.push_back(builder_.CreateLoad(split_.variables[variable], variables_[variable]));
        for (const unsigned variable : region.variables)
            arguments_.push_back(variables_[variable]);
        SmallVector<Value*> flags;
        while (flags.size() < region.exits.size()) {
            flags.push_back(
                IRBuilder<>(&result_.function->getEntryBlock().front()).CreateAlloca(builder_.getInt32Ty()));
            builder_.CreateStore(builder_.getInt32(0), flags.back());
        }
        arguments_.append(flags);
        arguments_.append({fault_, scratch_});
        failure_ = addFailure(region);
        if (region.guard)
            runEither(region);
        else
            runItems(region, *region.function);
        goOn(region, flags);
    }

    void runEither(const BarrierRegion& region) {
        BasicBlock *general = newBlock("general"), *after = newBlock("after");
        calls_.push_back(builder_.CreateCall(region.guard, ArrayRef(arguments_).take_front(region.guard->arg_size())));
        continueIf(builder_.CreateFreeze(calls_.back()), general);
        runItems(region, *region.interior);
        builder_.CreateBr(after);
        builder_.SetInsertPoint(general);
        runItems(region, *region.function);
        builder_.CreateBr(after);
        builder_.SetInsertPoint(after);
    }

    /// Uses up `function`.
    void runItems(const BarrierRegion& region, Function& function) {
        Value* zero = builder_.getInt32(0);
        markGroupAtomics(function);
        if (isForWholeGroup(region, function))
            step(function, 1, 1, {zero, zero, zero});
        else if (region.hasSubgroups)
            runSubgroups(function, region.extent[0]);
        else
            runRows(function, region.extent);
        function.eraseFromParent();
    }

    void runSubgroups(Function& region, uint32_t lanes) {
        Value* zero = builder_.getInt32(0);
        // A lone item still needs the vectoriser to answer its shuffles.
        const unsigned width = std::max(2U, std::bit_ceil(lanes));
        const uint32_t whole = group_.itemCount() / lanes, rest = group_.itemCount() % lanes;
        repeat(whole, 1, [&](Value* y) { step(region, width, lanes, {zero, y, zero}); });
        if (rest > 0)
            step(region, width, rest, {zero, builder_.getInt32(whole), zero});
    }

    void runRows(Function& region, std::array<uint32_t, BarrierRegion::rank> extent) {
        const auto [length, rows, planes] = extent;
        const unsigned width =
            std::min(chooseWidth(region, BarrierRegion::rank, target_, requestedWidth_), std::bit_ceil(length));
        const unsigned height = std::gcd(rows, rowsWorthStacking(region, target_, width));
        Function* stacked = height > 1 ? stackRows(region, height) : nullptr;
        Function& body = stacked ? *stacked : region;
        const uint32_t rest = length % width;
        repeat(planes, 1, [&](Value* z) {
            repeat(rows, stacked ? height : 1, [&](Value* y) {
                repeat(length - rest, width, [&](Value* x) { step(body, width, width, {x, y, z}); });
                if (rest > 0)
                    step(body, std::bit_ceil(rest), rest, {builder_.getInt32(length - rest), y, z});
            });
        });
        if (stacked)
            stacked->eraseFromParent();
    }

    void repeat(uint32_t end, uint32_t stride, function_ref<void(Value*)> body) {
        if (end <= stride)
            return end > 0 ? body(builder_.getInt32(0)) : void();
        BasicBlock *before = builder_.GetInsertBlock(), *loop = newBlock("items"), *after = newBlock("after");
        builder_.CreateBr(loop);
        builder_.SetInsertPoint(loop);
        PHINode* index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        body(index);
        Value* next = builder_.CreateAdd(index, builder_.getInt32(stride), "", true, true);
        builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt32(end)), loop, after);
        index->addIncoming(builder_.getInt32(0), before);
        index->addIncoming(next, builder_.GetInsertBlock());
        builder_.SetInsertPoint(after);
    }

    /// Runs `count` items in `width` lanes.
    void step(Function& region, unsigned width, unsigned count, std::array<Value*, BarrierRegion::rank> indices) {
        const Lanes lanes = count == width ? Lanes::All : Lanes::Counted;
        const VectorFunction gang = vectorize(region, BarrierRegion::rank, target_, width, lanes);
        result_.scratchBytes = std::max(result_.scratchBytes, scratchAlignment + gang.scratchBytes);
        result_.width = std::max(result_.width, width);
        SmallVector<Value*> arguments(indices.begin(), indices.end());
        arguments.append(arguments_);
        if (lanes == Lanes::Counted)
            arguments.push_back(builder_.getInt32(count));
        calls_.push_back(builder_.CreateCall(gang.function, arguments));
        continueIf(calls_.back(), failure_);
    }

    void continueIf(Value* isFine, BasicBlock* otherwise) {
        BasicBlock* next = newBlock("next");
        builder_.CreateCondBr(isFine, next, otherwise, MDBuilder(builder_.getContext()).createLikelyBranchWeights());
        builder_.SetInsertPoint(next);
    }

    void goOn(const BarrierRegion& region, ArrayRef<Value*> flags) {
        const auto target = [&](unsigned exit) { return exit == BarrierRegion::end ? done_ : starts_[exit]; };
        if (region.exits.size() > 1) {
            SmallVector<Value*> taken;
            Value* count = builder_.getInt32(0);
            for (Value* flag : flags)
                count = builder_.CreateAdd(count, taken.emplace_back(builder_.CreateLoad(builder_.getInt32Ty(), flag)));
            continueIf(builder_.CreateICmpULE(count, builder_.getInt32(1)), diverged_);
            for (const auto [exit, flag] : zip(drop_end(region.exits), taken)) {
                BasicBlock* other = newBlock("exit");
                builder_.CreateCondBr(builder_.CreateIsNotNull(flag), target(exit), other);
                builder_.SetInsertPoint(other);
            }
        }
        // A region without exits loops for ever, or until it fails.
        builder_.CreateBr(region.exits.empty() ? done_ : target(region.exits.back()));
    }

    const GroupItem& item_;
    const SplitItem& split_;
    const GroupShape& group_;
    const TargetMachine& target_;
    unsigned requestedWidth_;
    IRBuilder<> builder_;
    GroupFunction result_;
    Value *fault_ = nullptr, *scratch_ = nullptr;
    SmallVector<Value*> itemArguments_, variables_;
    SmallVector<BasicBlock*> starts_;
    BasicBlock *done_ = nullptr, *diverged_ = nullptr;
    PHINode* failingItem_ = nullptr;
    SmallVector<CallInst*> calls_;

    /// For the region at hand: its arguments after the indices, and where it goes if an item fails.
    SmallVector<Value*> arguments_;
    BasicBlock* failure_ = nullptr;
};

} // namespace

GroupFunction addGroupFunction(const GroupItem& item, const SplitItem& split, const GroupShape& group,
                               const TargetMachine& target, unsigned requestedWidth) {
    return GroupBuilder(item, split, group, target, requestedWidth).build();
}

} // namespace kiln
