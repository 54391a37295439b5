#pragma once

#include "ir/pass_runner.h"
#include "objects/object_model.h"

namespace kiln {

/// Makes abstraction free: inlines, resolves virtual calls, and turns objects that do not escape into values.
///
///   %f = new.closure(); store %k, field.k(%f); call dispatch.Invoke(class(%f), %f, %x)    =>    %x * %k
///
/// Each of these exposes more of the others, so they take turns. Beside the item, the only functions left are recursive
/// ones, large ones with many callers, and stubs for calls on captured objects of which no class is known yet.
void simplifyProgram(PassRunner& passes, const ObjectModel& model);

} // namespace kiln
