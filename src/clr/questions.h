#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>

namespace kiln::clr {

/// Names a type, method, field or other object within one compile. Handles count up from 1 in the order in which
/// answers mention them, so the same program gives the same handles in every process. 0 is none.
using Handle = int32_t;

/// All that the compiler asks the runtime. A question has up to two operands. Its answer, shown after the arrow, is
/// 32-bit integers, texts and lists as ByteReader reads them. dotnet/Kiln/Clr/Question.cs mirrors this.
enum class Question : int32_t {
    /// -> the launch's method
    Body,
    /// type -> name, TypeKind, Type::Flags, size, rank, element type, [generic argument]
    Type,
    /// struct -> whether the bytes between fields count, [instance field]
    Layout,
    /// field -> name, Field::Flags, owner, type, offset within a struct
    Field,
    /// field with constant data -> its bytes
    FieldData,
    /// method -> name, Method::Flags, owner, result, [parameter], [generic argument]
    Method,
    /// method -> IL, whether locals are zeroed, [local's type], [Clause]
    MethodBody,
    /// method, token in its IL -> the type, field, method or string
    Token,
    /// type, virtual method -> the method that a call on exactly that type reaches
    Dispatch,
    /// struct -> its constructor without parameters, or 0
    DefaultConstructor,
    /// source type, target type -> 0 or 1
    IsAssignable,
    /// CoreType -> type
    CoreType,
    /// type -> nothing; runs its static constructor
    Initialize,
    /// static getter or field -> for a Boolean, 0 or 1; else the object and its class, which are 0 for null
    Evaluate,
    /// -> whether .NET fuses its multiply-add estimates on this machine
    FusesEstimates,
    /// method, IL offset -> "File.cs:LINE", or nothing without a PDB
    SourceLine,
    /// type, field or method -> its name as a user would write it
    DisplayName,
    /// -> [class that launches have met]. A class is a type, or a delegate type together with its method.
    Classes,
    /// class -> type, method or 0, whether the method is called virtually
    Class,
    /// delegate type, method -> class; the method's handle is negated for a virtual call
    DelegateClass,
    /// HiddenField, type -> field
    HiddenField,
    /// Relative, type -> type or 0
    Relative,
    /// library method, type of its first operand or 0 -> the static method that Kiln has in its place, or 0
    Override,
    /// type -> offset and TypeKind of each primitive that a struct of arrays stores
    Columns,
    /// method, IL offset -> the source file's path and the line, or nothing and 0 without a PDB
    SourcePosition,
    /// string -> its characters, as UTF-8
    Text,
};

/// The runtime could not answer, and has kept the reason.
struct QuestionFailed : std::runtime_error {
    QuestionFailed() : std::runtime_error("the CLR failed to answer") {}
};

class Oracle {
public:
    virtual ~Oracle() = default;
    virtual std::string ask(Question question, int32_t first, int32_t second) = 0;
};

/// Remembers another oracle's answers, so that a compile can be replayed without .NET.
class Recording final : public Oracle {
public:
    explicit Recording(Oracle& source) : source_(&source) {}
    /// Replays the answers that `save` gave.
    explicit Recording(std::string_view saved);

    std::string ask(Question question, int32_t first, int32_t second) override;
    std::string save() const;

private:
    Oracle* source_ = nullptr;
    std::map<std::tuple<Question, int32_t, int32_t>, std::string> answers_;
};

} // namespace kiln::clr
