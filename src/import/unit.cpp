#include "import/unit.h"

#include "import/method_importer.h"

using namespace llvm;

namespace kiln::import {
namespace {

constexpr unsigned mostNestedCalls = 200;
/// Keeps exception tokens apart from those of captured objects.
constexpr uint64_t exceptionTag = uint64_t{1} << 30;

Function* declareInlined(Module& module, FunctionType* type, const Twine& name) {
    Function* function = Function::Create(type, Function::InternalLinkage, name, module);
    function->addFnAttr(Attribute::AlwaysInline);
    return function;
}

FunctionType* signatureOf(LLVMContext& context, const clr::Method& method, bool guarded) {
    Type* pointer = PointerType::getUnqual(context);
    bool returnsStruct = method.result->kind == clr::TypeKind::Struct;
    SmallVector<Type*> parameters;
    if (returnsStruct)
        parameters.push_back(pointer);
    if (method.hasThis())
        parameters.push_back(method.owner->isValueType() ? pointer : Type::getInt64Ty(context));
    for (const clr::Type* parameter : method.parameters)
        parameters.push_back(storageType(context, parameter->kind));
    if (guarded)
        parameters.push_back(pointer);
    return FunctionType::get(storageType(context, returnsStruct ? clr::TypeKind::Void : method.result->kind),
                             parameters, false);
}

/// Finds whether calls can be replaced by a constant, so that branches on `IsSupported` and the like are never read.
void findConstantResult(Callee& callee) {
    SmallPtrSet<Value*, 2> results;
    for (Instruction& instruction : instructions(*callee.function)) {
        auto* store = dyn_cast<StoreInst>(&instruction);
        auto* branch = dyn_cast<BranchInst>(&instruction);
        if (auto* exit = dyn_cast<ReturnInst>(&instruction))
            results.insert(exit->getReturnValue());
        else if (branch ? branch->isConditional() : instruction.isTerminator())
            return;
        else if (instruction.mayHaveSideEffects() && !(store && isa<AllocaInst>(store->getPointerOperand())))
            return;
    }
    if (results.size() != 1 || (*results.begin() && !isa<Constant>(*results.begin())))
        return;
    callee.isTrivial = true;
    callee.constant = cast_or_null<Constant>(*results.begin());
}

} // namespace

Unit::Unit(LLVMContext& context, clr::Clr& clr, const Options& options) : clr(clr), options(options) {
    result_.module = std::make_unique<Module>("kernel", context);
    module().setDataLayout("e-p:64:64-i64:64-i128:128-n32:64");
    frames_.emplace(module());
}

const Callee& Unit::callee(const clr::Method& method, bool guarded) {
    Callee& callee = callees_[{method.handle, guarded}];
    if (callee.function)
        return callee;
    callee.function =
        declareInlined(module(), signatureOf(module().getContext(), method, guarded), "il." + method.name);
    describe(*callee.function, method.handle);
    if (method.owner->has(clr::Type::InitializedByCalls))
        clr.initialize(*method.owner);

    depth_++;
    MethodImporter(*this, method, callee, guarded).run();
    depth_--;
    callee.size += callee.function->getInstructionCount();
    callee.finished = true;
    findConstantResult(callee);
    return callee;
}

bool Unit::isTooDeep() const {
    return depth_ > mostNestedCalls;
}

const il::Code& Unit::code(const clr::Method& method) {
    auto [entry, isNew] = code_.try_emplace(method.handle);
    if (isNew)
        entry->second = il::decode(clr.body(method).il);
    return entry->second;
}

const clr::Method& Unit::methodAt(const clr::Method& scope, const il::Instruction& instruction) {
    return clr.method(clr.resolve(scope, instruction.operand));
}

const clr::Field& Unit::fieldAt(const clr::Method& scope, const il::Instruction& instruction) {
    return clr.field(clr.resolve(scope, instruction.operand));
}

const clr::Type& Unit::typeAt(const clr::Method& scope, const il::Instruction& instruction) {
    if (std::optional<clr::TypeKind> kind = il::namedKind(instruction.op))
        return clr.type(*kind);
    return clr.type(clr.resolve(scope, instruction.operand));
}

uint32_t Unit::addSite(Site site) {
    result_.sites.push_back(std::move(site));
    return result_.sites.size() - 1;
}

int32_t Unit::addRefusal(Refusal refusal) {
    result_.refusals.push_back(refusal);
    return static_cast<int32_t>(result_.refusals.size() - 1);
}

Constant* Unit::constantData(const clr::Field& field) {
    Constant*& known = constants_[field.handle];
    if (known)
        return known;
    Constant* bytes = ConstantDataArray::getString(module().getContext(), clr.constantData(field), false);
    auto* global = new GlobalVariable(module(), bytes->getType(), true, GlobalValue::PrivateLinkage, bytes, "table");
    global->setAlignment(Align(8));
    return known = global;
}

ConstantInt* Unit::exceptionToken(const clr::Type& type) {
    thrown_.insert(type.handle);
    return ConstantInt::get(Type::getInt64Ty(module().getContext()), exceptionTag | type.handle);
}

Function* Unit::exceptionTest(const clr::Type& type) {
    LLVMContext& context = module().getContext();
    Function*& test = tests_[type.handle];
    if (!test)
        test = declareInlined(module(), FunctionType::get(Type::getInt1Ty(context), Type::getInt64Ty(context), false),
                              "is");
    return test;
}

Imported Unit::finish() {
    for (auto [caught, test] : tests_) {
        IRBuilder<> ir(BasicBlock::Create(module().getContext(), "", test));
        Value* matches = ir.getFalse();
        for (clr::Handle thrown : thrown_)
            if (clr.isAssignable(clr.type(thrown), clr.type(caught)))
                matches = ir.CreateOr(matches, ir.CreateICmpEQ(test->getArg(0), ir.getInt64(exceptionTag | thrown)));
        ir.CreateRet(matches);
    }
    frames_.reset();
    return std::move(result_);
}

} // namespace kiln::import
