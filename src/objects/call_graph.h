#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

namespace kiln::objects {

using Functions = std::vector<llvm::Function*>;
using FunctionFilter = llvm::function_ref<bool(const llvm::Function&)>;

/// The function that `instruction` calls, if that has a body.
llvm::Function* definedCallee(const llvm::Instruction& instruction);

/// The calls of functions that have a body.
std::vector<llvm::CallInst*> callsIn(llvm::Function& function);

/// `root`, and all that it reaches through calls of functions that `follows` accepts.
Functions reachableFrom(llvm::Function& root, FunctionFilter follows);
Functions reachableFrom(llvm::Function& root);

/// Erases the functions that the item does not reach.
void eraseUnreached(llvm::Function& item);

/// A function that is not recursive, or a set of functions that all reach one another.
struct Component {
    Functions members;
    bool isRecursive;
};

/// The components that the calls among `functions` form, with callees before their callers.
std::vector<Component> componentsOf(llvm::ArrayRef<llvm::Function*> functions);

/// Whether copying a function into all of its callers keeps the size of the program about linear.
bool isWorthInlining(const llvm::Function& function);

/// Returns the calls of defined functions that this brings to the caller.
std::vector<llvm::CallInst*> inlineCall(llvm::CallInst& call);

} // namespace kiln::objects
