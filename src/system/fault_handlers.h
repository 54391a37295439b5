#pragma once

namespace kiln {

/// Puts back the process's handlers of hardware faults, if a driver replaces them while this lives.
///
/// The CLR makes exceptions of null references and divisions by zero with them. PoCL installs one that skips the
/// division, and its LLVM one that deletes the files of the compiles under way.
class KeepFaultHandlers {
public:
    KeepFaultHandlers();
    KeepFaultHandlers(const KeepFaultHandlers&) = delete;
    KeepFaultHandlers& operator=(const KeepFaultHandlers&) = delete;
    ~KeepFaultHandlers();
};

} // namespace kiln
