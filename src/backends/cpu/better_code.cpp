#include "backends/cpu/better_code.h"

#include "support/error.h"

#include <thread>

namespace kiln {

void BetterCode::start(std::shared_ptr<Program> current, Compile compile, Compiling where) {
    current_ = std::move(current);
    std::packaged_task<std::shared_ptr<Program>()> task(std::move(compile));
    result_ = task.get_future();
    if (where == Compiling::InLaunch) {
        task();
        return;
    }
    try {
        // Kiln's and LLVM's statics are never destroyed, so the process may exit under this thread.
        std::thread(std::move(task)).detach();
    } catch (const std::system_error&) {
        // The task is gone without having run, which take() learns from its future.
        return;
    }
}

std::shared_ptr<Program> BetterCode::take() {
    if (!isStarted() || result_.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return nullptr;
    try {
        return result_.get();
    } catch (const DeviceError&) {
        return current_;
    } catch (const std::bad_alloc&) {
        return current_;
    } catch (const std::future_error&) {
        return current_;
    }
}

} // namespace kiln
