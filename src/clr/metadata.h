#pragma once

#include "clr/questions.h"

#include <vector>

namespace kiln::clr {

/// How a value is stored. Booleans, chars, enums and native integers are the integers that they are made of.
enum class TypeKind : int32_t {
    Void,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    Pointer,
    ByRef,
    Struct,
    Class,
    Array
};

enum class CoreType : int32_t {
    SByte,
    Byte,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    Single,
    Double,
    Object,
    String,
    Type,
    Exception,
    NullReferenceException,
    IndexOutOfRangeException,
    DivideByZeroException,
    OverflowException,
    Pointer,
    InvalidCastException,
    ArrayTypeMismatchException,
    Enum,
    Array,
    Char,
    Enumerator,
};

enum class HiddenField : int32_t { BoxedValue, DelegateTarget, ExceptionOrigin };

enum class Relative : int32_t { Base, ArrayOf };

constexpr bool isInteger(TypeKind kind) {
    return kind >= TypeKind::I8 && kind <= TypeKind::U64;
}
constexpr bool isFloat(TypeKind kind) {
    return kind == TypeKind::F32 || kind == TypeKind::F64;
}
constexpr bool isAddress(TypeKind kind) {
    return kind == TypeKind::Pointer || kind == TypeKind::ByRef;
}
constexpr bool isReference(TypeKind kind) {
    return kind == TypeKind::Class || kind == TypeKind::Array;
}

constexpr bool isSigned(TypeKind kind) {
    return kind == TypeKind::I8 || kind == TypeKind::I16 || kind == TypeKind::I32 || kind == TypeKind::I64;
}

/// The size of any kind but Void and Struct.
constexpr uint32_t sizeOf(TypeKind kind) {
    switch (kind) {
    case TypeKind::I8:
    case TypeKind::U8: return 1;
    case TypeKind::I16:
    case TypeKind::U16: return 2;
    case TypeKind::I32:
    case TypeKind::U32:
    case TypeKind::F32: return 4;
    default: return 8;
    }
}

struct Type {
    enum Flags : uint32_t {
        Enum = 1 << 0,
        Primitive = 1 << 1,
        Sealed = 1 << 2,
        Exception = 1 << 3,
        /// Part of .NET, FSharp.Core or Kiln, whose names mean what the importer takes them to mean.
        Library = 1 << 4,
        /// Calling one of its methods runs its static constructor.
        InitializedByCalls = 1 << 5,
        /// Derived from Kiln.DeviceMemory.
        DeviceMemory = 1 << 6,
        /// An array with one dimension that starts at zero.
        ZeroBased = 1 << 7,
        Delegate = 1 << 8,

    };
    Handle handle;
    /// With the namespace and without generic arguments, such as "System.Span`1".
    std::string name;
    TypeKind kind;
    uint32_t flags;
    uint32_t size;
    uint32_t rank;
    /// Of an array, pointer or reference.
    const Type* element;
    std::vector<const Type*> arguments;

    bool has(Flags flag) const { return flags & flag; }
    bool is(std::string_view libraryName) const { return has(Library) && name == libraryName; }
    /// Whether every object of this type has the same class.
    bool isExact() const { return has(Sealed) && !has(Delegate); }
    bool isValueType() const { return !isReference(kind) && !isAddress(kind); }
};

struct Field {
    enum Flags : uint32_t {
        Static = 1 << 0,
        ThreadStatic = 1 << 1,
        ConstantData = 1 << 2,
        /// In a class with explicit layout.
        MayOverlap = 1 << 3,
        ReadOnly = 1 << 4,
    };
    Handle handle;
    std::string name;
    uint32_t flags;
    const Type* owner;
    const Type* type;
    uint32_t offset;

    bool has(Flags flag) const { return flags & flag; }
};

struct Method {
    enum Flags : uint32_t {
        Static = 1 << 0,
        /// Virtual and not final.
        Overridable = 1 << 1,
        Native = 1 << 2,
        Synchronized = 1 << 3,
        /// A constructor of a class with a finalizer.
        MakesFinalizable = 1 << 4,
    };
    Handle handle;
    std::string name;
    uint32_t flags;
    const Type* owner;
    const Type* result;
    /// Without `this`.
    std::vector<const Type*> parameters;
    std::vector<const Type*> arguments;

    bool has(Flags flag) const { return flags & flag; }
    bool hasThis() const { return !has(Static); }
    size_t operandCount() const { return parameters.size() + hasThis(); }
};

/// What a virtual call dispatches on: a type, and for a delegate also its method, unless it has several.
struct Class {
    const Type* type;
    const Method* method;
    bool isVirtual;
};

/// A try block and its handler, as ranges of IL offsets. Inner clauses come before outer ones.
struct Clause {
    enum class Kind : int32_t { Catch = 0, Filter = 1, Finally = 2, Fault = 4 };
    Kind kind;
    uint32_t tryBegin, tryEnd, handlerBegin, handlerEnd;
    Handle caught;
    /// A filter ends where its handler begins.
    uint32_t filterBegin;

    bool protects(uint32_t offset) const { return offset >= tryBegin && offset < tryEnd; }
    bool filters(uint32_t offset) const {
        return kind == Kind::Filter && offset >= filterBegin && offset < handlerBegin;
    }
    bool handles(uint32_t offset) const { return offset >= handlerBegin && offset < handlerEnd; }
};

struct MethodBody {
    /// Empty for a method that has none.
    std::string il;
    bool zeroesLocals;
    std::vector<const Type*> locals;
    std::vector<Clause> clauses;
};

/// One primitive within a value.
struct Leaf {
    uint32_t offset;
    TypeKind kind;
    /// Null for bytes between fields.
    const Type* type = nullptr;

    uint32_t end() const { return offset + sizeOf(kind); }
};

/// A value as the primitives that a copy of it moves, in order and without overlap.
struct Layout {
    std::vector<Leaf> leaves;
    /// Set instead of `leaves` for a large struct of numbers, which is copied as a block.
    bool isBlock = false;
    bool hasReferences = false;
    bool hasAddresses = false;
};

} // namespace kiln::clr
