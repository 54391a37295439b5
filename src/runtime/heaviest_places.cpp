#include "runtime/heaviest_places.h"

#include "ir/markers.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

using namespace llvm;

namespace kiln {
namespace {

/// Finding a line takes milliseconds, which ordinary kernels should not pay.
constexpr unsigned fewInstructions = 1000;
constexpr uint64_t fewBytes = 1024;

/// Code that the C# compiler makes up, such as an iterator's switch, has no line.
constexpr size_t mostPlaces = 32;

std::vector<Frame> usersFramesOf(const Instruction& instruction, clr::Clr& clr) {
    std::vector<Frame> frames = framesOf(instruction);
    std::erase_if(frames, [&](const Frame& frame) { return clr.method(frame.method).owner->has(clr::Type::Library); });
    return frames;
}

/// The places in the user's code with the most branches, counting those of the library code inlined there.
std::vector<Frame> mostBranches(Module& module, clr::Clr& clr) {
    if (module.getInstructionCount() < fewInstructions)
        return {};
    std::map<Frame, unsigned> counts;
    for (Function& function : module)
        for (BasicBlock& block : function)
            if (succ_size(&block) > 1)
                if (const std::vector<Frame> frames = usersFramesOf(*block.getTerminator(), clr); !frames.empty())
                    counts[frames.front()] += succ_size(&block) - 1;
    auto places = to_vector_of<Frame>(make_first_range(counts));
    std::ranges::sort(places, std::greater(), [&](const Frame& place) { return std::pair(counts[place], place); });
    return ArrayRef(places).take_front(mostPlaces);
}

const Instruction* recursiveCall(Module& module) {
    CallGraph graph(module);
    for (auto cycle = scc_begin(&graph); !cycle.isAtEnd(); ++cycle)
        for (const auto& [call, callee] : *cycle->front())
            if (call && is_contained(*cycle, callee))
                return cast<Instruction>(*call);
    return nullptr;
}

std::vector<Frame> mostStack(Module& module, clr::Clr& clr, uint64_t stackLimit) {
    const Instruction* heaviest = nullptr;
    uint64_t most = fewBytes;
    auto consider = [&](const Instruction* place, uint64_t bytes) {
        if (place && place->getDebugLoc() && bytes > most)
            std::tie(heaviest, most) = std::pair(place, bytes);
    };
    for (Function& function : module) {
        for (auto [call, number] : findMarkers(function, Marker::StackAlloc)) {
            const auto* bytes = dyn_cast<ConstantInt>(call->getArgOperand(0));
            consider(call, bytes ? bytes->getLimitedValue(stackLimit) : stackLimit);
        }
        for (Instruction& instruction : instructions(function))
            if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
                for (const User* user : variable->users())
                    consider(cast<Instruction>(user),
                             variable->getAllocationSize(module.getDataLayout()).value_or(TypeSize::getZero()));
    }
    consider(recursiveCall(module), stackLimit);
    return heaviest ? usersFramesOf(*heaviest, clr) : std::vector<Frame>();
}

} // namespace

HeaviestPlaces findHeaviestPlaces(Module& module, clr::Clr& clr, uint32_t stackLimit) {
    return {mostBranches(module, clr), mostStack(module, clr, stackLimit)};
}

std::string firstPosition(clr::Clr& clr, ArrayRef<Frame> places) {
    for (const Frame& place : places)
        if (std::string line = clr.sourceLine(place.method, place.offset); !line.empty())
            return line;
    return clr.displayName(places.front().method);
}

} // namespace kiln
