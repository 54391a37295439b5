#include "instructions/special_registers.h"

#include "machine/grid.h"

#include <unordered_map>

namespace kiln::simulator {
namespace {

template <class Value>
Handler perLane(Value /*withoutCaptures*/) {
    return [](Warp& warp, const Instruction& instruction, LaneMask lanes) {
        Register& target = warp.write(instruction.operands[0]);
        forEachLane(lanes, [&](unsigned lane) { target[lane] = Value{}(warp, lane); });
    };
}

/// The target is a scratch register, so idle lanes may be written too.
template <class Value>
Handler perWarp(Value /*withoutCaptures*/) {
    return [](Warp& warp, const Instruction& instruction, LaneMask) {
        warp.write(instruction.operands[0]).fill(Value{}(warp));
    };
}

Extent threadIndex(const Warp& warp, unsigned lane) {
    const Extent block = warp.grid.launch.block;
    const unsigned thread = warp.firstThread() + lane;
    if (thread < block.x)
        return {thread, 0, 0};
    return {thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
}

using Registers = std::unordered_map<std::string, Handler>;

template <std::uint32_t Extent::* Axis>
void addAxis(Registers& registers, const std::string& axis) {
    registers["%tid" + axis] = perLane([](Warp& warp, unsigned lane) { return threadIndex(warp, lane).*Axis; });
    registers["%ntid" + axis] = perWarp([](Warp& warp) { return warp.grid.launch.block.*Axis; });
    registers["%ctaid" + axis] = perWarp([](Warp& warp) { return warp.block.index.*Axis; });
    registers["%nctaid" + axis] = perWarp([](Warp& warp) { return warp.grid.launch.grid.*Axis; });
}

Registers makeRegisters() {
    const Handler clock = perWarp([](Warp& warp) { return warp.grid.clock += 100; });
    Registers registers{
        {"%laneid", perLane([](Warp&, unsigned lane) { return lane; })},
        {"%lanemask_eq", perLane([](Warp&, unsigned lane) { return laneBit(lane); })},
        {"%lanemask_lt", perLane([](Warp&, unsigned lane) { return laneBit(lane) - 1; })},
        {"%lanemask_le", perLane([](Warp&, unsigned lane) { return (laneBit(lane) << 1) - 1; })},
        {"%lanemask_gt", perLane([](Warp&, unsigned lane) { return allLanes << lane << 1; })},
        {"%lanemask_ge", perLane([](Warp&, unsigned lane) { return allLanes << lane; })},
        {"%warpid", perWarp([](Warp& warp) { return warp.firstThread() / warpSize; })},
        {"%smid", perWarp([](Warp& warp) { return warp.block.index.x % multiprocessorCount; })},
        {"%nsmid", perWarp([](Warp&) { return multiprocessorCount; })},
        {"%dynamic_smem_size", perWarp([](Warp& warp) { return warp.grid.launch.dynamicSharedBytes; })},
        {"%clock", clock},
        {"%clock64", clock},
        {"%globaltimer", clock},
    };
    addAxis<&Extent::x>(registers, ".x");
    addAxis<&Extent::y>(registers, ".y");
    addAxis<&Extent::z>(registers, ".z");
    return registers;
}

} // namespace

Handler findSpecialRegister(std::string_view name) {
    static const Registers registers = makeRegisters();
    const auto found = registers.find(std::string(name));
    return found != registers.end() ? found->second : nullptr;
}

} // namespace kiln::simulator
