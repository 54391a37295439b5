#include "abi/guard.h"

#include "clr/questions.h"
#include "support/error.h"

namespace kiln {
namespace {

thread_local std::string lastError;

kiln_status fail(kiln_status status, std::string message) {
    lastError = std::move(message);
    return status;
}

} // namespace

kiln_status currentFailure() noexcept {
    try {
        throw;
    } catch (const CompileError& error) {
        return fail(KILN_COMPILE_ERROR, error.what());
    } catch (const DeviceError& error) {
        return fail(KILN_DEVICE_ERROR, error.what());
    } catch (const ArgumentError& error) {
        return fail(KILN_ARGUMENT_ERROR, error.what());
    } catch (const clr::QuestionFailed& error) {
        return fail(KILN_CLR_ERROR, error.what());
    } catch (const std::bad_alloc&) {
        return fail(KILN_DEVICE_ERROR, "Out of memory.");
    } catch (const std::exception& error) {
        return fail(KILN_INTERNAL_ERROR, std::string("Kiln found a fault in itself: ") + error.what());
    }
}

} // namespace kiln

const char* kiln_last_error() {
    return kiln::lastError.c_str();
}
