#pragma once

#include "../cuda/test_kernel.h"

#include <gmock/gmock.h>

#include <numeric>

namespace kiln {

/// Puts a function of the test's in place of one of the driver's, for as long as it lives. `fake` gets the real
/// function in front of its arguments. Only one function of each type can be replaced at a time.
template <typename Result, typename... Parameters>
class Pretence {
public:
    using Function = Result (*)(Parameters...);

    template <typename Fake>
    Pretence(const Function& entry, Fake fake) : entry_(const_cast<Function&>(entry)), real_(entry) {
        current = [real = real_, fake](Parameters... arguments) mutable { return fake(real, arguments...); };
        entry_ = [](Parameters... arguments) { return current(arguments...); };
    }
    Pretence(const Pretence&) = delete;
    Pretence& operator=(const Pretence&) = delete;
    ~Pretence() { entry_ = real_; }

private:
    static inline std::function<Result(Parameters...)> current;
    Function& entry_;
    Function real_;
};

template <typename Result, typename... Parameters, typename Fake>
Pretence(Result (*const&)(Parameters...), Fake) -> Pretence<Result, Parameters...>;

/// The family's first device, described anew. Like every device, it is never destroyed.
inline Device& freshDevice(const DeviceFamily& family) {
    return *family.open(0, std::string(family.name) + ":0").release();
}

inline auto failsSaying(const char* words) {
    return testing::ThrowsMessage<DeviceError>(testing::HasSubstr(words));
}

/// Adds one to that many numbers of the host's, and checks all of them.
inline void increment(Program& program, int count) {
    std::vector<int> source(count), target(count + 1, -1);
    std::iota(source.begin(), source.end(), 0);
    EXPECT_FALSE(cuda::Arguments(count).array(source).number(count).array(target).number(count).run(program));
    std::iota(source.begin(), source.end(), 1);
    source.push_back(-1);
    EXPECT_TRUE(target == source);
}

inline std::shared_ptr<Program> incrementOn(Device& device) {
    return cuda::incrementKernel().load(device);
}

} // namespace kiln
