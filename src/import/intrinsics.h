#pragma once

#include "import/emitter.h"

namespace kiln::import {

/// A call of a library method that may have no usable IL.
struct IntrinsicCall {
    Emitter& emit;
    const clr::Method& method;
    /// Beginning with `this`.
    const Stack& operands;

    bool is(std::string_view name) const { return method.name == name; }
    llvm::Value* value(size_t index) const { return emit.asNumber(operands.at(index)); }
    llvm::Value* pointer(size_t index) const { return emit.asPointer(operands.at(index)); }
    const clr::Type& argument(size_t index = 0) const { return *method.arguments.at(index); }
    /// The result, from the form in which its type is stored.
    Operand returning(llvm::Value* stored) const { return emit.fromStorage(stored, *method.result); }
};

/// The result if the call was expanded, an Operand without a value for a void one, or nothing to read its IL.
using Expansion = std::optional<Operand>;

/// Looks the method up in the table of families.
Expansion expandIntrinsic(const IntrinsicCall& call);

// intrinsics_math.cpp
Expansion expandMath(const IntrinsicCall& call);
Expansion expandHalf(const IntrinsicCall& call);
Expansion expandBitOperations(const IntrinsicCall& call);

// intrinsics_memory.cpp
Expansion expandUnsafe(const IntrinsicCall& call);
Expansion expandBlockOperations(const IntrinsicCall& call);
Expansion expandAtomics(const IntrinsicCall& call);

// intrinsics_arrays.cpp
Expansion expandArray(const IntrinsicCall& call);
Expansion expandArrayAccessor(const IntrinsicCall& call);
Expansion expandString(const IntrinsicCall& call);
Expansion expandSpan(const IntrinsicCall& call);
Expansion expandDeviceMemory(const IntrinsicCall& call);

// intrinsics_tuning.cpp
Expansion expandTarget(const IntrinsicCall& call);
Expansion expandKilnAtomic(const IntrinsicCall& call);

// intrinsics_columns.cpp
Expansion expandColumnAccess(const IntrinsicCall& call);

// intrinsics_groups.cpp
Expansion expandGroup(const IntrinsicCall& call);

// intrinsics_ptx.cpp
Expansion expandPtx(const IntrinsicCall& call);

// intrinsics_types.cpp
Expansion expandType(const IntrinsicCall& call);
Expansion expandRuntimeHelpers(const IntrinsicCall& call);
Expansion expandHashCode(const IntrinsicCall& call);
Expansion expandObject(const IntrinsicCall& call);
Expansion expandComparer(const IntrinsicCall& call);

} // namespace kiln::import
