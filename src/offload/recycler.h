#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace kiln::offload {

/// Lends out objects that are slow to make, each to one user at a time.
template <typename T>
class Recycler {
public:
    struct Return {
        Recycler* owner = nullptr;

        void operator()(T* object) const {
            std::lock_guard lock(owner->mutex_);
            owner->idle_.emplace_back(object);
        }
    };
    using Loan = std::unique_ptr<T, Return>;

    /// An idle object, or else the unique_ptr that `make` returns.
    template <typename Make>
    Loan borrow(Make make) {
        if (std::lock_guard lock(mutex_); !idle_.empty()) {
            Loan loan(idle_.back().release(), {this});
            idle_.pop_back();
            return loan;
        }
        return Loan(make().release(), {this});
    }

private:
    std::mutex mutex_;
    std::vector<std::unique_ptr<T>> idle_;
};

} // namespace kiln::offload
