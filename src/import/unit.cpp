#include "import/unit.h"

#include "import/method_importer.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace kiln::import {
namespace {

// refusals.cpp and docs/limits.md state these.
constexpr unsigned mostNestedCalls = 1000;
constexpr unsigned mostNestedTypes = 64;
constexpr unsigned mostTypeNames = 10'000;
constexpr uint64_t mostInstructions = 1'000'000;

/// A callee is imported before its caller goes on, on the stack of the user's thread, which may be small.
constexpr unsigned mostNestedImports = 100;
/// One call with too deep a type may prove dead. Many are a recursion that branches, and would go on for hours.
constexpr unsigned mostDeepTypes = 16;

/// `names` is the number of types that may yet be named, since each level may name the one below it twice.
bool nestsDeeper(const std::vector<const clr::Type*>& arguments, unsigned levels, unsigned& names) {
    return any_of(arguments, [&](const clr::Type* type) {
        // The stages of a query nest as deeply as its chain is long, but no kernel can add to them.
        if (type->has(clr::Type::Library) && type->name.starts_with("Kiln.Queries."))
            return nestsDeeper(type->arguments, levels, names);
        if (levels == 0 || names == 0)
            return true;
        names--;
        return nestsDeeper(type->element ? std::vector{type->element} : type->arguments, levels - 1, names);
    });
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

Unit::Unit(LLVMContext& context, clr::Clr& clr, const Options& options, const GroupShape& group)
    : clr(clr), options(options) {
    result_.group = group;
    result_.module = std::make_unique<Module>("kernel", context);
    module().setDataLayout("e-p:64:64-i64:64-i128:128-n32:64");
    frames_.emplace(module());
    result_.sites = {{SiteKind::InvalidCast, {}},
                     {SiteKind::HeapLimit, {}},
                     {SiteKind::CallDepth, {}},
                     {SiteKind::DivergentBarrier, {}}};
    for (clr::Handle known : clr.capturedClasses())
        addCaptured(known);
}

Function* Unit::declare(FunctionType* type, const Twine& name) {
    Function* function = Function::Create(type, Function::InternalLinkage, name, module());
    function->addFnAttr(Attribute::AlwaysInline);
    return function;
}

Function* Unit::declare(const clr::Method& method, Guard guard, bool isDispatcher) {
    IRBuilder<> ir(module().getContext());
    bool returnsStruct = method.result->kind == clr::TypeKind::Struct;
    SmallVector<Type*> parameters;
    if (isDispatcher)
        parameters.push_back(ir.getInt32Ty());
    if (returnsStruct)
        parameters.push_back(ir.getPtrTy());
    if (method.hasThis())
        parameters.push_back(
            storageType(ir.getContext(), method.owner->isValueType() ? clr::TypeKind::ByRef : clr::TypeKind::Class));
    for (const clr::Type* parameter : method.parameters)
        parameters.push_back(storageType(ir.getContext(), parameter->kind));
    if (guard != Guard::None)
        parameters.push_back(ir.getPtrTy());
    Type* result = storageType(ir.getContext(), returnsStruct ? clr::TypeKind::Void : method.result->kind);
    Function* function =
        declare(FunctionType::get(result, parameters, false), (isDispatcher ? "dispatch." : "il.") + method.name);
    describe(*function, isDispatcher ? 0 : method.handle);
    return function;
}

const Callee& Unit::callee(const clr::Method& method, Guard guard) {
    Callee& callee = callees_[{method.handle, guard}];
    if (callee.function)
        return callee;
    callee.function = declare(method, guard, false);
    if (method.owner->has(clr::Type::InitializedByCalls))
        clr.initialize(*method.owner);

    instructions_ += code(method).size();
    if ((depth_ + 1) % mostNestedImports == 0)
        postponed_.push_back({&method, guard, depth_ + 1});
    else
        import(method, guard, depth_ + 1);
    return callee;
}

void Unit::import(const clr::Method& method, Guard guard, unsigned depth) {
    const SaveAndRestore nested(depth_, depth);
    Callee& callee = callees_.at({method.handle, guard});
    while (!MethodImporter(*this, method, callee, guard).run()) {
        DISubprogram* frame = callee.function->getSubprogram();
        callee.function->dropAllReferences();
        callee.function->setSubprogram(frame);
    }
    callee.finished = true;
    findConstantResult(callee);
}

bool Unit::importPostponed() {
    const std::vector<Postponed> due = std::exchange(postponed_, {});
    for (const auto& [method, guard, depth] : due)
        import(*method, guard, depth);
    return !due.empty();
}

std::optional<Reason> Unit::limitPassedBy(const clr::Method& method, Guard guard) {
    if (callees_.contains({method.handle, guard}))
        return std::nullopt;
    if (result_.passedLimit)
        return result_.passedLimit;
    unsigned names = mostTypeNames;
    if (nestsDeeper(method.arguments, mostNestedTypes, names) ||
        nestsDeeper(method.owner->arguments, mostNestedTypes, names)) {
        if (++deepTypes_ <= mostDeepTypes)
            return Reason::TypesTooDeep;
        result_.passedLimit = Reason::TypesTooDeep;
    } else if (depth_ >= mostNestedCalls) {
        result_.passedLimit = Reason::TooDeep;
    } else if (instructions_ + code(method).size() > mostInstructions) {
        result_.passedLimit = Reason::TooLarge;
    }
    return result_.passedLimit;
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

void Unit::addCaptured(clr::Handle known) {
    classes.add(known);
    if (!is_contained(result_.capturedClasses, known))
        result_.capturedClasses.push_back(known);
}

Function* Unit::exceptionsChangeTest() {
    if (!exceptionsChangeTest_)
        exceptionsChangeTest_ =
            declare(FunctionType::get(Type::getInt1Ty(module().getContext()), false), "exceptions.change");
    return exceptionsChangeTest_;
}

Imported Unit::finish() {
    classes.finish();
    if (exceptionsChangeTest_) {
        IRBuilder<> ir(BasicBlock::Create(module().getContext(), "", exceptionsChangeTest_));
        ir.CreateRet(ir.getInt1(exceptionsChange_));
    }
    result_.openTypes.assign(classes.openTypes().begin(), classes.openTypes().end());
    result_.capturedInFields = classes.capturedInFields(result_.capturedClasses);
    frames_.reset();
    return std::move(result_);
}

} // namespace kiln::import
