#include "clr/clr.h"

#include "support/bytes.h"

namespace kiln::clr {
namespace {

/// The entry for `handle`, which `read` makes from the answer to `question` the first time.
template <typename T, typename Read>
const T& describe(std::unordered_map<Handle, T>& known, Oracle& oracle, Question question, Handle handle, Read read) {
    if (auto found = known.find(handle); found != known.end())
        return found->second;
    std::string answer = oracle.ask(question, handle, 0);
    ByteReader reader(answer);
    T entry = read(reader);
    return known.emplace(handle, std::move(entry)).first->second;
}

} // namespace

int32_t Clr::askNumber(Question question, int32_t first, int32_t second) {
    return ByteReader(oracle_.ask(question, first, second)).read<int32_t>();
}

std::vector<const Type*> Clr::types(const std::vector<Handle>& handles) {
    std::vector<const Type*> result;
    result.reserve(handles.size());
    for (Handle handle : handles)
        result.push_back(&type(handle));
    return result;
}

const Method& Clr::launchBody() {
    return method(askNumber(Question::Body));
}

const Type& Clr::type(Handle handle) {
    // An entry has no handle while it is being read. Only a damaged recording leads back to one.
    auto [entry, isNew] = types_.try_emplace(handle);
    Type& described = entry->second;
    if (!isNew && described.handle == 0)
        throw InternalError("a type is its own element or argument");
    if (!isNew)
        return described;

    const std::string answer = oracle_.ask(Question::Type, handle, 0);
    ByteReader in(answer);
    auto optionalType = [&](Handle element) { return element ? &type(element) : nullptr; };
    described = Type{handle,
                     std::string(in.readText()),
                     in.read<TypeKind>(),
                     in.read<uint32_t>(),
                     in.read<uint32_t>(),
                     in.read<uint32_t>(),
                     optionalType(in.read<Handle>()),
                     types(in.readList<Handle>())};
    return described;
}

const Type& Clr::type(CoreType core) {
    return type(askNumber(Question::CoreType, static_cast<int32_t>(core)));
}

const Type& Clr::type(TypeKind kind) {
    if (isReference(kind))
        return type(CoreType::Object);
    if (!isInteger(kind) && !isFloat(kind))
        throw InternalError("a primitive type was expected");
    return type(static_cast<CoreType>(static_cast<int32_t>(kind) - static_cast<int32_t>(TypeKind::I8)));
}

const Field& Clr::field(Handle handle) {
    return describe(fields_, oracle_, Question::Field, handle, [&](ByteReader& in) {
        return Field{handle,
                     std::string(in.readText()),
                     in.read<uint32_t>(),
                     &type(in.read<Handle>()),
                     &type(in.read<Handle>()),
                     in.read<uint32_t>()};
    });
}

const Method& Clr::method(Handle handle) {
    return describe(methods_, oracle_, Question::Method, handle, [&](ByteReader& in) {
        return Method{handle,
                      std::string(in.readText()),
                      in.read<uint32_t>(),
                      &type(in.read<Handle>()),
                      &type(in.read<Handle>()),
                      types(in.readList<Handle>()),
                      types(in.readList<Handle>())};
    });
}

const MethodBody& Clr::body(const Method& method) {
    return describe(bodies_, oracle_, Question::MethodBody, method.handle, [&](ByteReader& in) {
        return MethodBody{std::string(in.readText()), in.read<int32_t>() != 0, types(in.readList<Handle>()),
                          in.readList<Clause>()};
    });
}

std::vector<const Field*> Clr::declaredFields(const Type& type) {
    std::string answer = oracle_.ask(Question::Layout, type.handle, 0);
    ByteReader in(answer);
    in.read<int32_t>();
    std::vector<const Field*> fields;
    for (Handle handle : in.readList<Handle>())
        fields.push_back(&field(handle));
    return fields;
}

std::vector<Leaf> Clr::columns(const Type& type) {
    std::string answer = oracle_.ask(Question::Columns, type.handle, 0);
    std::vector<Leaf> leaves;
    for (ByteReader in(answer); !in.atEnd();)
        leaves.push_back({in.read<uint32_t>(), in.read<TypeKind>()});
    return leaves;
}

std::string Clr::constantData(const Field& field) {
    return oracle_.ask(Question::FieldData, field.handle, 0);
}

Handle Clr::resolve(const Method& scope, int64_t token) {
    return askNumber(Question::Token, scope.handle, static_cast<int32_t>(token));
}

const Method& Clr::dispatch(const Type& receiver, const Method& method) {
    return this->method(askNumber(Question::Dispatch, receiver.handle, method.handle));
}

const Method* Clr::overrideOf(const Method& method, const Type* operand) {
    Handle found = askNumber(Question::Override, method.handle, operand ? operand->handle : 0);
    return found ? &this->method(found) : nullptr;
}

const Method* Clr::defaultConstructor(const Type& type) {
    Handle constructor = askNumber(Question::DefaultConstructor, type.handle);
    return constructor ? &method(constructor) : nullptr;
}

bool Clr::isAssignable(const Type& source, const Type& target) {
    return &source == &target || askNumber(Question::IsAssignable, source.handle, target.handle);
}

void Clr::initialize(const Type& type) {
    oracle_.ask(Question::Initialize, type.handle, 0);
}

bool Clr::evaluateFlag(const Method& getter) {
    return askNumber(Question::Evaluate, getter.handle);
}

std::pair<Handle, Handle> Clr::evaluateObject(Handle member) {
    std::string answer = oracle_.ask(Question::Evaluate, member, 0);
    ByteReader in(answer);
    return {in.read<Handle>(), in.read<Handle>()};
}

std::vector<Handle> Clr::capturedClasses() {
    return ByteReader(oracle_.ask(Question::Classes, 0, 0)).readList<Handle>();
}

const Class& Clr::classOf(Handle handle) {
    return describe(classes_, oracle_, Question::Class, handle, [&](ByteReader& in) {
        auto optionalMethod = [&](Handle target) { return target ? &method(target) : nullptr; };
        return Class{&type(in.read<Handle>()), optionalMethod(in.read<Handle>()), in.read<int32_t>() != 0};
    });
}

Handle Clr::delegateClass(const Type& type, const Method& method, bool isVirtual) {
    return askNumber(Question::DelegateClass, type.handle, isVirtual ? -method.handle : method.handle);
}

const Field& Clr::hiddenField(HiddenField kind, const Type* type) {
    return field(askNumber(Question::HiddenField, static_cast<int32_t>(kind), type ? type->handle : 0));
}

const Type* Clr::relative(Relative kind, const Type& type) {
    Handle found = askNumber(Question::Relative, static_cast<int32_t>(kind), type.handle);
    return found ? &this->type(found) : nullptr;
}

bool Clr::fusesEstimates() {
    return askNumber(Question::FusesEstimates);
}

std::string Clr::sourceLine(Handle method, uint32_t offset) {
    return oracle_.ask(Question::SourceLine, method, static_cast<int32_t>(offset));
}

std::pair<std::string, uint32_t> Clr::sourcePosition(Handle method, uint32_t offset) {
    const std::string answer = oracle_.ask(Question::SourcePosition, method, static_cast<int32_t>(offset));
    ByteReader in(answer);
    return {std::string(in.readText()), in.read<uint32_t>()};
}

std::string Clr::displayName(Handle member) {
    return oracle_.ask(Question::DisplayName, member, 0);
}

std::string Clr::text(Handle literal) {
    return oracle_.ask(Question::Text, literal, 0);
}

} // namespace kiln::clr
