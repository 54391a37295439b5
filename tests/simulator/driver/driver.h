// The driver's state, and the frame that every entry point runs in.
#pragma once

#include "driver/handles.h"
#include "driver/settings.h"
#include "driver/stream.h"
#include "machine/memory.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace kiln::simulator {

/// A device's primary context.
struct Context {
    explicit Context(int device) : device(device) { reset(); }

    void requireHealthy() const;
    std::shared_ptr<Stream> createStream(bool isBlocking);
    /// Runs all queued work.
    void drain();
    /// Forgets the streams and any failure.
    void reset();

    int device;
    CUcontext handle = std::bit_cast<CUcontext>(freshHandle());
    unsigned retains = 0;
    CUresult error = CUDA_SUCCESS; ///< Once set, every call in this context returns it.
    std::vector<std::shared_ptr<Stream>> streams;
    std::shared_ptr<Stream> legacyStream;
    std::map<std::thread::id, std::shared_ptr<Stream>> perThreadStreams;
};

struct Module {
    Context& context;
    std::unique_ptr<Program> program;
    std::map<const Function*, CUfunction> kernels = {};
    bool isUnloaded = false;
};

struct Kernel {
    std::shared_ptr<Module> module;
    const Function& function;
    unsigned maxDynamicSharedBytes;
};

struct Event {
    using Time = std::chrono::steady_clock::time_point;

    Context& context;
    bool keepsTime;
    std::optional<Milestone> recorded = {};
    std::shared_ptr<Time> time = {};
};

/// Memory goes straight back to the device, so a pool is only its settings.
struct MemoryPool {
    int device;
    std::uint64_t releaseThreshold = 0;
};

class Driver {
public:
    /// It is never destroyed, since other threads may still call in while the process exits.
    static Driver& instance();

    void initialize();
    [[nodiscard]] bool isInitialized() const { return !contexts_.empty(); }

    Context& contextOfDevice(CUdevice device);
    Context& context(CUcontext handle);
    /// The calling thread's stack of contexts.
    static std::vector<Context*>& contextStack();
    static Context& currentContext();
    /// Also knows the handles of the default streams.
    std::shared_ptr<Stream> stream(CUstream handle) const;
    /// Destroys all that was made in a context.
    void reset(Context& context);

    /// Runs the caller's code without the lock.
    void callHostFunction(Context& context, const std::function<void()>& function);
    /// Has the driver's own thread reach the milestone, as nothing may ever wait for a host function.
    void reachInBackground(Milestone milestone);

    /// Takes the lock and runs the body of an entry point, turning a `Failure` into its code.
    CUresult enter(const char* name, const std::function<void()>& body);

    std::mutex mutex; ///< Guards everything, and is held while kernels run.
    std::condition_variable_any hostFunctionEnded;
    Settings settings;
    Memory memory;
    Handles<CUstream, Stream> streams{"stream"};
    Handles<CUevent, Event> events{"event"};
    Handles<CUmodule, Module> modules{"module"};
    Handles<CUfunction, Kernel> kernels{"function"};
    Handles<CUmemoryPool, MemoryPool> pools{"memory pool"};
    std::map<int, CUmemoryPool> defaultPools;

private:
    Driver() = default;

    std::deque<Context> contexts_;
    std::deque<Milestone> background_; ///< The driver's thread lives while this has entries.
};

/// Prints a failure that deserves it, and makes a violation stick to the context, if there is one.
void report(const char* where, const Failure& failure, Context* context);

/// Runs an entry point that needs cuInit.
CUresult withDriver(auto body, const char* name = __builtin_FUNCTION()) {
    Driver& driver = Driver::instance();
    return driver.enter(name, [&] {
        if (!driver.isInitialized())
            violation(CUDA_ERROR_NOT_INITIALIZED, "cuInit has not succeeded");
        body(driver);
    });
}

/// Runs an entry point that needs a current context.
CUresult withContext(auto body, const char* name = __builtin_FUNCTION()) {
    return withDriver([&](Driver& driver) { body(driver, Driver::currentContext()); }, name);
}

/// What a pointer argument points at, which must be something.
template <class T>
T& required(T* pointer) {
    if (pointer == nullptr)
        violation(CUDA_ERROR_INVALID_VALUE, "a pointer argument is null");
    return *pointer;
}

inline void requireFlags(unsigned flags, unsigned known) {
    if ((flags & ~known) != 0)
        violation(CUDA_ERROR_INVALID_VALUE, "unknown flags ", Hex{flags & ~known});
}

} // namespace kiln::simulator
