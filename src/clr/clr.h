#pragma once

#include "clr/metadata.h"

#include <unordered_map>

namespace kiln::clr {

/// The compiler's view of the running .NET: typed answers to the questions, which last as long as this object.
class Clr {
public:
    explicit Clr(Oracle& oracle) : oracle_(oracle) {}

    const Method& launchBody();
    const Type& type(Handle handle);
    const Type& type(CoreType core);
    /// The primitive of that kind, or Object for a reference.
    const Type& type(TypeKind kind);
    const Field& field(Handle handle);
    const Method& method(Handle handle);
    const MethodBody& body(const Method& method);
    const Layout& layout(const Type& type);
    /// The instance fields that the type itself declares.
    std::vector<const Field*> declaredFields(const Type& type);
    /// The primitives that each have an array in a DeviceSoaArray of the type.
    std::vector<Leaf> columns(const Type& type);
    std::string constantData(const Field& field);

    Handle resolve(const Method& scope, int64_t token);
    const Method& dispatch(const Type& receiver, const Method& method);
    const Method* overrideOf(const Method& method, const Type* operand);
    const Method* defaultConstructor(const Type& type);
    bool isAssignable(const Type& source, const Type& target);
    void initialize(const Type& type);

    std::vector<Handle> capturedClasses();
    const Class& classOf(Handle handle);
    Handle delegateClass(const Type& type, const Method& method, bool isVirtual);
    /// `type` is that of a boxed value.
    const Field& hiddenField(HiddenField kind, const Type* type = nullptr);
    const Type* relative(Relative kind, const Type& type);

    bool evaluateFlag(const Method& getter);
    /// The object that a static getter or field gives, and its class.
    std::pair<Handle, Handle> evaluateObject(Handle member);
    bool fusesEstimates();

    std::string sourceLine(Handle method, uint32_t offset);
    std::pair<std::string, uint32_t> sourcePosition(Handle method, uint32_t offset);
    std::string displayName(Handle member);
    std::string text(Handle literal);

private:
    int32_t askNumber(Question question, int32_t first = 0, int32_t second = 0);
    std::vector<const Type*> types(const std::vector<Handle>& handles);
    Layout structLayout(const Type& type);

    Oracle& oracle_;
    std::unordered_map<Handle, Type> types_;
    std::unordered_map<Handle, Field> fields_;
    std::unordered_map<Handle, Method> methods_;
    std::unordered_map<Handle, MethodBody> bodies_;
    std::unordered_map<Handle, Layout> layouts_;
    std::unordered_map<Handle, Class> classes_;
};

/// The one type that stands for all whose arrays can be cast to each other: Object for references, and a signed integer
/// for the integers of its size.
const Type& storedAs(Clr& clr, const Type& element);

/// The element type of Vector<T> or Vector64<T> to Vector512<T>, or null for any other type.
const Type* laneType(const Type& type);

} // namespace kiln::clr
