#include "runtime/fault_report.h"

#include "ir/group.h"
#include "ir/intrinsics.h"
#include "ir/item.h"
#include "ir/markers.h"
#include "support/bytes.h"

using namespace llvm;

namespace kiln {
namespace {

/// A rethrow passes a whole record, of which the later words were never written.
void dropUnwrittenWords(CheckCall& check) {
    SmallVector<Value*> words(check.words());
    if (words.empty() || !isa<UndefValue>(words.back()))
        return;
    while (!words.empty() && isa<UndefValue>(words.back()))
        words.pop_back();
    IRBuilder<> ir(&check);
    CheckCall::create(ir, check.ok(), check.site(), words);
    check.eraseFromParent();
}

} // namespace

std::vector<FaultSite> numberFaultSites(Module& module) {
    std::vector<FaultSite> sites = {{callDepthSite, {}}};
    if (itemFunction(module).isConvergent()) {
        sites.resize(divergentBarrierSite + 1);
        sites[divergentBarrierSite] = {divergenceSite, {}};
    }
    std::map<FaultSite, uint32_t> numbers;
    auto numberOf = [&](uint64_t imported, const Instruction& at) {
        auto [entry, isNew] = numbers.try_emplace({static_cast<uint32_t>(imported), framesOf(at)}, sites.size());
        if (isNew)
            sites.push_back(entry->first);
        return ConstantInt::get(Type::getInt32Ty(module.getContext()), entry->second);
    };

    for (Function& function : module) {
        for (Instruction& instruction : make_early_inc_range(instructions(function))) {
            auto* call = dyn_cast<CallInst>(&instruction);
            if (call && call->getCalledFunction() == &function)
                sites[overflowSite].frames = framesOf(*call);
            auto* check = dyn_cast<CheckCall>(&instruction);
            if (!check)
                continue;
            if (auto* imported = dyn_cast<ConstantInt>(check->site()))
                check->setArgOperand(1, numberOf(imported->getZExtValue(), *check));
            dropUnwrittenWords(*check);
        }
        for (auto [call, imported] : findMarkers(function, Marker::Site)) {
            call->replaceAllUsesWith(numberOf(imported, *call));
            call->eraseFromParent();
        }
    }
    return sites;
}

std::string faultReport(const FaultSite& site, const Site& imported) {
    ByteWriter writer;
    writer.writeList(site.frames);
    writer.write(imported.kind);
    return writer.bytes() + imported.program;
}

} // namespace kiln
