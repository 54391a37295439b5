#include "objects/call_stack.h"

#include "ir/intrinsics.h"

using namespace llvm;

namespace kiln::objects {
namespace {

constexpr uint64_t tailCallsPerByte = 2048;

GlobalVariable* placeholder(Module& module, Type* type, StringRef name) {
    return new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, name);
}

} // namespace

CallStack::CallStack(Module& module, uint32_t limit, uint32_t overflowSite)
    : limit_(alignDown(std::min<uint32_t>(limit, INT32_MAX), alignment.value())), overflowSite_(overflowSite),
      memory_(placeholder(module, ArrayType::get(Type::getInt8Ty(module.getContext()), limit_), "stack")),
      top_(placeholder(module, Type::getInt32Ty(module.getContext()), "top")) {}

AllocaInst* CallStack::addTwin(BasicBlock::iterator position) const {
    return new AllocaInst(memory_->getValueType(), 0, nullptr, alignment, "steering", position);
}

Value* CallStack::top(IRBuilder<>& ir) const {
    return ir.CreateLoad(ir.getInt32Ty(), top_);
}

void CallStack::setTop(IRBuilder<>& ir, Value* top) const {
    ir.CreateStore(top, top_);
}

void CallStack::push(IRBuilder<>& ir, uint64_t bytes) const {
    if (bytes == 0)
        return;
    Value* before = top(ir);
    Value* fits = bytes > limit_ ? ir.getFalse() : ir.CreateICmpULE(before, ir.getInt32(limit_ - bytes));
    CheckCall::create(ir, fits, ir.getInt32(overflowSite_));
    setTop(ir, ir.CreateAdd(before, ir.getInt32(std::min<uint64_t>(bytes, limit_))));
}

void CallStack::pop(IRBuilder<>& ir, uint64_t bytes) const {
    if (bytes != 0)
        setTop(ir, ir.CreateSub(top(ir), ir.getInt32(std::min<uint64_t>(bytes, limit_))));
}

void CallStack::countTailCall(IRBuilder<>& ir, Value* made) const {
    Value* before = ir.CreateLoad(ir.getInt32Ty(), made);
    auto most = static_cast<uint32_t>(std::min<uint64_t>(limit_ * tailCallsPerByte, UINT32_MAX));
    CheckCall::create(ir, ir.CreateICmpULT(before, ir.getInt32(most)), ir.getInt32(overflowSite_));
    ir.CreateStore(ir.CreateAdd(before, ir.getInt32(1)), made);
}

Value* CallStack::below(IRBuilder<>& ir, uint64_t depth, Value* twin) const {
    // The mask changes nothing, but shows later passes the alignment, which a phi would hide.
    Value* aligned = ir.CreateAnd(top(ir), ir.getInt32(INT32_MAX & -alignment.value()));
    Value* end = ir.CreatePtrAdd(twin ? twin : memory_, ir.CreateZExt(aligned, ir.getInt64Ty(), "", true));
    return ir.CreatePtrAdd(end, ir.getInt64(-depth));
}

void CallStack::placeIn(Function& item) {
    IRBuilder<> ir(&item.getEntryBlock().front());
    if (!memory_->use_empty()) {
        AllocaInst* memory = ir.CreateAlloca(memory_->getValueType(), nullptr, "stack");
        memory->setAlignment(alignment);
        memory_->replaceAllUsesWith(memory);
    }
    AllocaInst* top = ir.CreateAlloca(ir.getInt32Ty(), nullptr, "top");
    ir.SetInsertPointPastAllocas(&item);
    ir.CreateStore(ir.getInt32(0), top);
    top_->replaceAllUsesWith(top);
    memory_->eraseFromParent();
    top_->eraseFromParent();
}

} // namespace kiln::objects
