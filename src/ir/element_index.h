#pragma once

#include <llvm/IR/IRBuilder.h>

namespace kiln {

/// Set in the site of a fault whose first word is an element's index, or -1. The site's own words follow.
inline constexpr uint32_t namesElement = 1U << 30;

/// `call void @kiln.element(i64 %index)`: the item's later faults belong to this element of a query.
void markElement(llvm::IRBuilderBase& builder, llvm::Value* index);

/// Gives each check the index that its item marked last, and removes the marks. They cost only a failing item anything.
///
///   mark(i); ...; check(ok, site, w)      =>      ...; check(ok, site | namesElement, i, w)
///
/// Needs an item without calls.
bool nameElementsInChecks(llvm::Function& item);

} // namespace kiln
