#include "import/classes.h"

#include "import/calls.h"
#include "ir/intrinsics.h"
#include "ir/markers.h"

using namespace llvm;

namespace kiln {

void keepClassAlive(IRBuilder<>& ir, Value* exactClass) {
    CheckCall::create(ir, ir.CreateICmpSGE(exactClass, ir.getInt32(0)), ir.getInt32(unknownClassSite));
}

} // namespace kiln

namespace kiln::import {

const clr::Type& underlyingType(clr::Clr& clr, const clr::Type& type) {
    return type.has(clr::Type::Enum) ? *clr.declaredFields(type).at(0)->type : type;
}

struct Classes::Dispatcher {
    Dispatcher(Unit& unit, const clr::Method& method, const clr::Type& receiver, Guard guard)
        : receiver(receiver), callee{unit.declare(method, guard, true)},
          emit(unit, method, callee, guard, Emitter::Stub) {
        callee.function->removeFnAttr(Attribute::AlwaysInline);
        callee.function->addFnAttr(Attribute::NoInline);
        callee.function->addFnAttr(dispatcherAttribute);
        cases = emit.ir.CreateSwitch(callee.function->getArg(0), emit.newBlock());
    }

    const clr::Type& receiver;
    Callee callee;
    Emitter emit;
    SwitchInst* cases;
    std::set<clr::Handle> seen;
};

Classes::Classes(Unit& unit) : unit_(unit) {}

Classes::~Classes() = default;

const Callee& Classes::dispatcher(const clr::Method& method, const clr::Type& receiver, Guard guard) {
    std::unique_ptr<Dispatcher>& found = dispatchers_[{method.handle, receiver.handle, guard}];
    if (!found)
        found = std::make_unique<Dispatcher>(unit_, method, receiver, guard);
    open_.insert(receiver.handle);
    return found->callee;
}

Function* Classes::castTest(const clr::Type& type) {
    return test(Test::Cast, type);
}

Function* Classes::unboxTest(const clr::Type& type) {
    if (!isInteger(type.kind))
        return castTest(type);
    open_.insert({unit_.clr.type(clr::CoreType::Enum).handle, underlyingType(unit_.clr, type).handle});
    return test(Test::Unbox, type);
}

Function* Classes::storeTest(const clr::Type& array, const clr::Type& value) {
    return test(Test::Store, array, &value);
}

Function* Classes::arrayMaker(const clr::Type& array) {
    add(array.handle);
    return test(Test::MakeArray, array, &array);
}

Function* Classes::test(Test kind, const clr::Type& type, const clr::Type* value) {
    Function*& function = tests_[{kind, type.handle, value ? value->handle : 0}];
    if (!function) {
        IRBuilder<> ir(unit_.module().getContext());
        function = unit_.declare(FunctionType::get(ir.getIntNTy(kind == Test::MakeArray ? 64 : 1),
                                                   SmallVector<Type*>(value ? 2 : 1, ir.getInt32Ty()), false),
                                 "is");
        if (!value) {
            function->setDoesNotAccessMemory();
            function->setDoesNotThrow();
            function->setWillReturn();
            function->addFnAttr(classTestAttribute);
        }
        open_.insert(type.handle);
    }
    return function;
}

bool Classes::addCases(Dispatcher& dispatcher) {
    Emitter& emit = dispatcher.emit;
    const clr::Method& method = emit.method;
    bool added = false;
    for (clr::Handle handle : std::set(known_)) {
        if (!dispatcher.seen.insert(handle).second)
            continue;
        const clr::Class& known = emit.clr.classOf(handle);
        if (!emit.clr.isAssignable(*known.type, dispatcher.receiver))
            continue;
        added = true;
        emit.ir.SetInsertPoint(emit.newBlock());
        dispatcher.cases->addCase(emit.ir.getInt32(handle), emit.ir.GetInsertBlock());

        bool returnsStruct = method.result->kind == clr::TypeKind::Struct;
        Argument* argument = emit.function.arg_begin() + 1 + returnsStruct;
        Stack operands = {Operand::reference(argument++, known.type)};
        for (const clr::Type* parameter : method.parameters)
            operands.push_back(emit.fromStorage(argument++, *parameter));
        emit.returnValue(callOnClass(emit, known, method, std::move(operands)), emit.function.arg_begin() + 1);
    }
    return added;
}

void Classes::defineTest(Test kind, const clr::Type& type, const clr::Type* value, Function& function) {
    clr::Clr& clr = unit_.clr;
    IRBuilder<> ir(BasicBlock::Create(function.getContext(), "", &function));
    if (value)
        keepClassAlive(ir, function.getArg(0));

    Value* matches = ir.getFalse();
    for (clr::Handle handle : known_) {
        const clr::Type& known = *clr.classOf(handle).type;
        bool unboxes = kind == Test::Unbox && &underlyingType(clr, known) == &underlyingType(clr, type);
        if (!unboxes && !clr.isAssignable(known, type))
            continue;
        Value* isKnown = ir.CreateICmpEQ(function.getArg(0), ir.getInt32(handle));
        if (value && !clr.isAssignable(*value, *known.element))
            isKnown = ir.CreateAnd(isKnown, ir.CreateCall(castTest(*known.element), function.getArg(1)));
        matches = ir.CreateOr(matches, isKnown);
    }
    ir.CreateRet(matches);
}

void Classes::defineArrayMaker(const clr::Type& array, Function& function) {
    IRBuilder<> ir(BasicBlock::Create(function.getContext(), "", &function));
    auto addMaker = [&](clr::Handle handle) {
        IRBuilder<> maker(BasicBlock::Create(function.getContext(), "", &function));
        maker.CreateRet(Marker{Marker::New, handle}.create(maker, ir.getInt64Ty(), function.getArg(1)));
        return maker.GetInsertBlock();
    };
    keepClassAlive(ir, function.getArg(0));
    SwitchInst* cases = ir.CreateSwitch(function.getArg(0), addMaker(array.handle));
    for (clr::Handle handle : known_)
        if (unit_.clr.isAssignable(*unit_.clr.classOf(handle).type, array) && handle != array.handle)
            cases->addCase(ir.getInt32(handle), addMaker(handle));
}

void Classes::finish() {
    for (bool grew = true; grew;) {
        grew = false;
        for (auto& [key, dispatcher] : dispatchers_)
            grew |= addCases(*dispatcher);
        grew |= unit_.importPostponed();
    }
    for (auto& [key, dispatcher] : dispatchers_) {
        Emitter& emit = dispatcher->emit;
        emit.ir.SetInsertPoint(dispatcher->cases->getDefaultDest());
        // With no class known yet, returning lets one compile show what the code behind the call needs.
        if (dispatcher->cases->getNumCases() == 0) {
            emit.abandon();
        } else {
            CheckCall::create(emit.ir, emit.ir.getFalse(), emit.ir.getInt32(unknownClassSite));
            emit.ir.CreateUnreachable();
        }
    }
    // Backwards, since a store's test asks for those of casts.
    for (auto entry = tests_.end(); entry != tests_.begin();) {
        --entry;
        auto [kind, type, value] = entry->first;
        if (kind == Test::MakeArray)
            defineArrayMaker(unit_.clr.type(type), *entry->second);
        else if (entry->second->empty())
            defineTest(kind, unit_.clr.type(type), value ? &unit_.clr.type(value) : nullptr, *entry->second);
    }
}

std::map<clr::Handle, CapturedClasses> Classes::capturedInFields(ArrayRef<clr::Handle> captured) const {
    clr::Clr& clr = unit_.clr;
    auto capturedAs = [&](const clr::Type& type) {
        CapturedClasses result;
        for (clr::Handle known : captured)
            if (clr.isAssignable(*clr.classOf(known).type, type))
                result.classes.push_back(known);
        result.isComplete = any_of(open_, [&](clr::Handle open) { return clr.isAssignable(type, clr.type(open)); });
        return result;
    };
    std::map<clr::Handle, CapturedClasses> byType, byField;
    for (const Function& declaration : unit_.module()) {
        std::optional<Marker> marker = declaration.use_empty() ? std::nullopt : Marker::of(declaration.user_back());
        if (open_.empty() || !marker || (marker->kind != Marker::Field && marker->kind != Marker::Static))
            continue;
        const clr::Type& type = *clr.field(marker->number).type;
        if (!isReference(type.kind))
            continue;
        if (!byType.contains(type.handle))
            byType[type.handle] = capturedAs(type);
        byField[marker->number] = byType[type.handle];
    }
    return byField;
}

} // namespace kiln::import
