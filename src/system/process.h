#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/FileSystem.h>

#include <cstdint>
#include <optional>

namespace kiln {

/// The number of threads that can run at once, given the process's affinity and its control groups' quotas.
unsigned usableCores();

/// The cores that a control group's `QUOTA PERIOD` pays for, rounded up, or nothing if it sets no limit.
std::optional<unsigned> coresOfQuota(llvm::StringRef quotaAndPeriod);

/// The machine's physical memory, or less if a control group limits the process.
int64_t usableMemoryBytes();

/// The stack that a thread gets if it asks for no size, as those of a driver do.
size_t defaultStackBytes();

/// Whether the process's user owns the file, and nobody else may write it.
bool isWritableOnlyByUser(const llvm::sys::fs::file_status& status);

} // namespace kiln
