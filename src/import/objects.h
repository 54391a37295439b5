#pragma once

#include "import/emitter.h"

/// Objects, their fields and arrays.
namespace kiln::import {

/// The plan is cached by the answers given so far, so all that it will depend on is asked for here.
void askForLayout(Values& emit, const clr::Type* type);

/// The address of an instance field of an object, or of a struct that is given by value or by reference.
llvm::Value* fieldAddress(Emitter& emit, const Operand& owner, const clr::Field& field);
llvm::Value* staticAddress(Emitter& emit, const clr::Field& field);

llvm::Value* hiddenField(Values& emit, llvm::Value* object, clr::HiddenField kind);
llvm::Value* boxedValue(Values& emit, llvm::Value* box, const clr::Type& type);

/// A zeroed object of a class that is no array or string.
llvm::Value* newObject(Values& emit, clr::Handle exactClass);
/// A zeroed array or string, with a length for each axis.
Operand newArray(Emitter& emit, const clr::Type& type, llvm::ArrayRef<Operand> lengths);
llvm::Value* classOf(Values& emit, llvm::Value* object);

/// One of ir/markers.h's measures of an array or string, which is 0 for null.
llvm::Value* measureOf(Emitter& emit, llvm::Value* array, int32_t measure);
/// The first element of an array, string or device array.
llvm::Value* dataOf(Emitter& emit, llvm::Value* array, const clr::Type& element);
/// `index` is an i32 or i64 that has been checked.
llvm::Value* elementAt(Emitter& emit, llvm::Value* data, llvm::Value* index, const clr::Type& element);

/// The address of an element of a one-dimensional array or a string, after the checks.
llvm::Value* elementAddress(Emitter& emit, const Operand& array, const Operand& index, const clr::Type& element);
/// The same for an array with an index and a lower bound in each dimension.
llvm::Value* cellAddress(Emitter& emit, const Operand& array, llvm::ArrayRef<Operand> indices,
                         const clr::Type& element);

} // namespace kiln::import
