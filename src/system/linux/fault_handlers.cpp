#include "system/fault_handlers.h"

#include <array>
#include <csignal>
#include <mutex>

namespace kiln {
namespace {

constexpr std::array faults = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

std::mutex mutex;
/// Only the first of several keepers is sure to see the host's handlers.
unsigned keepers = 0;
std::array<struct sigaction, faults.size()> handlers;

} // namespace

KeepFaultHandlers::KeepFaultHandlers() {
    std::lock_guard lock(mutex);
    if (keepers++ == 0)
        for (auto [fault, handler] : llvm::zip_equal(faults, handlers))
            sigaction(fault, nullptr, &handler);
}

KeepFaultHandlers::~KeepFaultHandlers() {
    std::lock_guard lock(mutex);
    keepers--;
    for (auto [fault, handler] : llvm::zip_equal(faults, handlers))
        sigaction(fault, &handler, nullptr);
}

} // namespace kiln
