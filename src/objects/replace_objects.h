#pragma once

#include "objects/object_model.h"

namespace kiln::objects {

/// Gives objects and small arrays that do not escape an alloca for each field, which SROA then dissolves.
///
///   %o = new.7(); store %v, field.3(%o)              store %v, %f3
///   %m = phi [%o, %a], [%other, %b]           =>     %is = phi [true, %a], [false, %b]; %m = phi [null, %a], [%other,
///   %b] load field.3(%m)                                 %is ? load %f3 : load field.3(%m)
///
/// Each New is taken out of the merges that it reaches by itself, so it does not matter what it meets there. An object
/// that is stored in another is found on a later run, once SROA has dissolved that one. One that only a throw
/// hands to the host is made there.
bool replaceObjects(llvm::Function& function, const ObjectModel& model);

} // namespace kiln::objects
