#pragma once

#include "ir/item.h"

#include <map>

/// Pieces of the C that all launchers share.
namespace kiln {

using Substitutions = std::map<std::string, std::string, std::less<>>;

/// Replaces each `@KEY@`. Besides `more` these are known:
///   NAME; INDEX, the C type of an index; EXTENTS, a parameter for each axis; WIDTH, HEIGHT and DEPTH, those or 1;
///   SLOTS and REGIONS, their numbers but at least 1; FAULT, the members of a kiln_fault.
std::string fillIn(llvm::StringRef text, llvm::StringRef name, const Signature& signature, Substitutions more = {});

/// Declares NAME_fault as it lies in a GPU's memory: a FaultReport, and then the word `claim`.
extern const char* const gpuFaultText;

} // namespace kiln
