#include "objects/simplify_program.h"

#include "ir/item.h"
#include "ir/markers.h"
#include "objects/devirtualize.h"
#include "objects/fold_markers.h"
#include "objects/replace_objects.h"
#include "objects/thread_states.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/CorrelatedValuePropagation.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/JumpThreading.h>
#include <llvm/Transforms/Scalar/LoopPassManager.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>
#include <llvm/Transforms/Scalar/SCCP.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

using namespace llvm;

namespace kiln {
namespace {

using namespace objects;
using Reach = Devirtualizer::Reach;

/// Past these, the remaining calls are resolved in one step. A chain of closures or iterators takes a round a layer.
constexpr unsigned mostRounds = 64;
constexpr unsigned mostInstructions = 20'000;
/// The size of a block that may be copied to thread a jump, in which each marker counts as four instructions.
constexpr int mostThreaded = 24;
constexpr unsigned mostIterators = 8;

/// The library's vectors add and multiply in tiny functions that loop over a local of two or four elements.
bool mayLoopOverSmallLocal(Function& function) {
    constexpr unsigned tinySize = 100;
    if (!isa<AllocaInst>(function.getEntryBlock().front()) || function.getInstructionCount() > tinySize)
        return false;
    SmallVector<std::pair<const BasicBlock*, const BasicBlock*>> backEdges;
    FindFunctionBackedges(function, backEdges);
    return !backEdges.empty();
}

class Simplifier {
public:
    Simplifier(PassRunner& passes, const ObjectModel& model)
        : passes_(passes), model_(model), item_(itemFunction(passes.module())),
          inliner_([this](Function& function) { simplify(function); }), devirtualizer_(inliner_) {
        tidy_.addPass(SROAPass(SROAOptions::ModifyCFG));
        tidy_.addPass(EarlyCSEPass());
        tidy_.addPass(SimplifyCFGPass());
        tidy_.addPass(InstCombinePass());
        tidy_.addPass(SimplifyCFGPass());
        unroll_.addPass(createFunctionToLoopPassAdaptor(LoopFullUnrollPass()));
        thread_.addPass(JumpThreadingPass(mostThreaded));
        propagate_.addPass(SCCPPass());
        propagate_.addPass(JumpThreadingPass());
        propagate_.addPass(CorrelatedValuePropagationPass());
        propagate_.addPass(ADCEPass());
    }

    void run() {
        inliner_.prepare(item_);
        for (unsigned round = 0; round < mostRounds && isWaitingForClasses() && resolveSome(); round++)
            if (Dump::isRequested())
                passes_.changed("devirtualize");
        if (isWaitingForClasses()) {
            const ClassFlow flow = analyze();
            for (Function* function : flow.functions())
                devirtualizer_.run(*function, Reach::All, &flow);
        }
        eraseUnreached(item_);
        for (Function& function : passes_.module())
            function.removeFnAttr(classTestAttribute);
        inliner_.reconsider(item_);
        if (hasReplacedObjects_)
            for (Function* function : liveFunctions())
                tidyFormerFields(*function);
        eraseUnreached(item_);
        passes_.changed("simplify-program");
    }

private:
    void apply(FunctionPassManager& pipeline, Function& function) {
        pipeline.run(function, passes_.analyses());
        passes_.analyses().clear(function, "");
    }

    void simplify(Function& function) {
        apply(tidy_, function);
        if (mayLoopOverSmallLocal(function)) {
            apply(unroll_, function);
            apply(tidy_, function);
        }
        while (true) {
            const bool folded = foldMarkers(function, model_), replaced = replaceObjects(function, model_);
            hasReplacedObjects_ |= replaced;
            if (!folded && !replaced)
                return;
            apply(tidy_, function);
        }
    }

    /// The fields of dissolved objects are flags and states, of which many are known on each path.
    void tidyFormerFields(Function& function) {
        unsigned iterators = 0;
        do {
            apply(propagate_, function);
            simplify(function);
            if (!threadFirstState(function))
                return;
            simplify(function);
        } while (++iterators < mostIterators);
    }

    Functions liveFunctions() const {
        return reachableFrom(item_, [](const Function& callee) { return !awaitsClasses(callee); });
    }

    bool isWaitingForClasses() const {
        return any_of(liveFunctions(), [](Function* function) {
            return any_of(callsIn(*function), [](CallInst* call) { return awaitsClasses(*call->getCalledFunction()); });
        });
    }

    ClassFlow analyze() {
        return {item_, model_, [&](Function& dispatcher, int32_t objectClass) {
                    return devirtualizer_.target(dispatcher, objectClass);
                }};
    }

    /// Tries the cheap way first, and last the one that may copy code which later proves dead.
    bool resolveSome() {
        if (resolve(Reach::Single, nullptr))
            return true;
        const ClassFlow flow = analyze();
        return resolve(Reach::Single, &flow) || threadJumps() || resolve(Reach::Local, nullptr);
    }

    /// Separates the paths of objects that meet only to be told apart again, once after each other step.
    bool threadJumps() {
        if (std::exchange(isThreaded_, true))
            return false;
        bool changed = false;
        for (Function* function : liveFunctions()) {
            const unsigned size = function->getInstructionCount();
            apply(thread_, *function);
            if (function->getInstructionCount() != size) {
                simplify(*function);
                changed = true;
            }
        }
        return changed;
    }

    bool resolve(Reach reach, const ClassFlow* flow) {
        Functions changed;
        for (Function* function : liveFunctions())
            if (function->getInstructionCount() <= mostInstructions && devirtualizer_.run(*function, reach, flow))
                changed.push_back(function);
        for (Function* function : reverse(changed))
            inliner_.update(*function);
        isThreaded_ &= changed.empty();
        return !changed.empty();
    }

    PassRunner& passes_;
    const ObjectModel& model_;
    Function& item_;
    FunctionPassManager tidy_, unroll_, thread_, propagate_;
    Inliner inliner_;
    Devirtualizer devirtualizer_;
    bool isThreaded_ = false;
    bool hasReplacedObjects_ = false;
};

} // namespace

void simplifyProgram(PassRunner& passes, const ObjectModel& model) {
    Simplifier(passes, model).run();
}

} // namespace kiln
