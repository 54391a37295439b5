#include "ir/markers.h"

#include "ir/intrinsics.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>

#include <array>

using namespace llvm;

namespace kiln {
namespace {

constexpr StringLiteral prefix = "kiln.";
constexpr std::array names = {"target",     "literal",      "static",    "field",       "data",       "measure",
                              "class",      "refusedvalue", "slot",      "globalindex", "shareddata", "sharedlength",
                              "stackalloc", "new",          "newshared", "site",        "refusal"};

} // namespace

CallInst* Marker::create(IRBuilderBase& builder, Type* result, ArrayRef<Value*> arguments) const {
    Module& module = *builder.GetInsertBlock()->getModule();
    std::string name = (prefix + names.at(kind) + "." + Twine(number)).str();
    auto parameters = map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
    if (kind < StackAlloc)
        return builder.CreateCall(declarePure(module, name, result, parameters), arguments);

    Function* callee = declareExit(module, name, FunctionType::get(result, parameters, false));
    if (kind != Refusal) {
        callee->setDoesNotThrow();
        callee->setWillReturn();
    }
    if (kind == New)
        callee->addRetAttr(
            Attribute::get(module.getContext(), Attribute::Range, ConstantRange(APInt(64, 1), APInt(64, 0))));
    // Each copy of the call would be another array.
    if (kind == NewShared) {
        callee->setConvergent();
        callee->setCannotDuplicate();
    }
    if (kind == StackAlloc)
        callee->setReturnDoesNotAlias();
    return builder.CreateCall(callee, arguments);
}

std::optional<Marker> Marker::of(const Value* value) {
    StringRef name = calleeName(value);
    if (!name.consume_front(prefix))
        return std::nullopt;
    auto [kindName, digits] = name.split('.');
    const auto* found = find(names, kindName);
    int32_t number = 0;
    if (found == names.end() || digits.getAsInteger(10, number))
        return std::nullopt;
    return Marker{static_cast<Kind>(found - names.begin()), number};
}

std::optional<int32_t> Marker::numberOf(const Value* value, Kind kind) {
    std::optional<Marker> marker = of(value);
    return marker && marker->kind == kind ? std::optional(marker->number) : std::nullopt;
}

std::vector<std::pair<CallInst*, int32_t>> findMarkers(Function& function, Marker::Kind kind) {
    std::vector<std::pair<CallInst*, int32_t>> found;
    for (Instruction& instruction : instructions(function))
        if (std::optional<int32_t> number = Marker::numberOf(&instruction, kind))
            found.emplace_back(cast<CallInst>(&instruction), *number);
    return found;
}

} // namespace kiln
