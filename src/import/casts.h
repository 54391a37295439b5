#pragma once

#include "import/emitter.h"

/// Boxes, and the instructions that test an object's class.
namespace kiln::import {

Operand box(Emitter& emit, const Operand& value, const clr::Type& type);
/// A Boxed operand as a real object.
Operand allocate(Emitter& emit, const Operand& boxed);
/// The address of the value in a box, after the checks.
llvm::Value* unbox(Emitter& emit, const Operand& object, const clr::Type& type);

/// `castclass`, or `isinst` where it need not succeed.
Operand castObject(Emitter& emit, const Operand& object, const clr::Type& target, bool mustSucceed);

/// Stores an element. An array of references may really be one of a derived class, so this tests the value.
void storeElement(Emitter& emit, const Operand& array, llvm::Value* address, const Operand& value,
                  const clr::Type& element);
/// For the same reason, a `ref` to an element needs the array to be of exactly that type.
void checkArrayType(Emitter& emit, const Operand& array, const clr::Type& type);

} // namespace kiln::import
