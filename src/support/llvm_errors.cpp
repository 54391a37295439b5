#include "support/llvm_errors.h"

#include "support/thread.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/ErrorHandling.h>

#include <mutex>

namespace kiln {
namespace {

[[noreturn]] void throwFatalError(void* /*context*/, const char* reason, bool /*crashDiagnostics*/) {
    throw InternalError(reason);
}

[[noreturn]] void throwBadAlloc(void* /*context*/, const char* /*reason*/, bool /*crashDiagnostics*/) {
    throw std::bad_alloc();
}

void throwOnError(const llvm::DiagnosticInfo* diagnostic, void* /*context*/) {
    if (diagnostic->getSeverity() != llvm::DS_Error)
        return;
    std::string message;
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
    throw InternalError(message);
}

} // namespace

void throwOnFatalErrors() {
    static std::once_flag installed;
    std::call_once(installed, [] {
        llvm::install_fatal_error_handler(throwFatalError);
        llvm::install_bad_alloc_error_handler(throwBadAlloc);
    });
}

std::unique_ptr<llvm::LLVMContext> makeContext() {
    throwOnFatalErrors();
    auto context = std::make_unique<llvm::LLVMContext>();
    context->setDiagnosticHandlerCallBack(throwOnError);
    return context;
}

void verify(const llvm::Module& module, llvm::StringRef stage) {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(module, &stream))
        throw InternalError("invalid IR after " + stage.str() + ": " + problems.substr(0, 2000));
}

void throwIfFailed(llvm::Error error) {
    if (error)
        throw InternalError(llvm::toString(std::move(error)));
}

} // namespace kiln
