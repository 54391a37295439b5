#pragma once

#include "ptx/statement.h"

namespace kiln::simulator {

/// Appends the decoded form of a statement to its function, or rejects it.
void decode(Statement& statement);

using Decoder = void (*)(Statement&);
using Decoders = std::unordered_map<std::string_view, Decoder>;

// Each file of this folder decodes one family of opcodes.
Decoders integerDecoders();
Decoders floatDecoders();
Decoders bitDecoders();
Decoders comparisonDecoders();
Decoders conversionDecoders();
Decoders movementDecoders();
Decoders atomicDecoders();
Decoders controlDecoders();
Decoders collectiveDecoders();
Decoders matrixDecoders();
Decoders asyncCopyDecoders();

} // namespace kiln::simulator
