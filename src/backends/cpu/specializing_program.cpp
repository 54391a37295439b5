#include "backends/cpu/specializing_program.h"

namespace kiln {

bool SpecializingProgram::run(const Launch& launch, Fault& fault) {
    Constants constants;
    for (const UsefulSlot& slot : slots_)
        constants.push_back(slot.constantIn(launch));
    if (Program* special = find(constants))
        return special->run(launch, fault);
    if (variantCount_ == variants_.size() ||
        llvm::none_of(constants, [](auto constant) { return constant.has_value(); }))
        return general_->run(launch, fault);

    const auto start = std::chrono::steady_clock::now();
    const bool passed = general_->run(launch, fault);
    noteTime(constants, std::chrono::steady_clock::now() - start);
    return passed;
}

Program* SpecializingProgram::find(const Constants& constants) const {
    for (const Variant& variant : llvm::ArrayRef(variants_).take_front(variantCount_))
        if (variant.constants == constants)
            return variant.program.get();
    return nullptr;
}

void SpecializingProgram::noteTime(const Constants& constants, std::chrono::nanoseconds time) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock || variantCount_ == variants_.size() || find(constants))
        return;
    if (next_.isStarted()) {
        adoptNext();
        return;
    }
    auto* entry = llvm::find_if(spent_, [&](const auto& known) { return known.first == constants; });
    if (entry == spent_.end()) {
        if (spent_.size() == variants_.size())
            spent_.erase(spent_.begin());
        // The first launch does not count, so that a kernel that runs only once is compiled only once.
        spent_.emplace_back(constants, 0);
        return;
    }
    entry->second += time;
    if (entry->second < patience_)
        return;
    spent_.erase(entry);
    variants_[variantCount_].constants = constants;
    next_.start(general_, std::bind_front(specializer_, constants), compiling_);
    adoptNext();
}

void SpecializingProgram::adoptNext() {
    variants_[variantCount_].program = next_.take();
    if (variants_[variantCount_].program)
        variantCount_++;
}

} // namespace kiln
