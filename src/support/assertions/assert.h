// Takes the place of the C library's header, so that a failed assertion in LLVM's headers is an InternalError and does
// not end the host's process.
#pragma once

extern "C++" {
namespace kiln {
[[noreturn]] void failAssertion(const char* condition, const char* function);
} // namespace kiln
}

// NOLINTNEXTLINE(readability-identifier-naming)
#define assert(...) (static_cast<bool>(__VA_ARGS__) ? void() : ::kiln::failAssertion(#__VA_ARGS__, __func__))
