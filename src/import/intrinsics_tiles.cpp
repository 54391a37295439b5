#include "import/intrinsics_tiles.h"

#include "ir/tile.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace kiln::import {

Expansion expandCooperativeMatrices(const IntrinsicCall& call) {
    using enum TileOperation;
    Emitter& emit = call.emit;
    const TileOperation operation = StringSwitch<TileOperation>(call.method.name)
                                        .Case("get_AreOffered", AreOffered)
                                        .Case("get_AreDealtEvenly", AreDealtEvenly)
                                        .Case("Row", Row)
                                        .Case("Column", Column)
                                        .Case("Put", Put)
                                        .Case("Take", Take)
                                        .Default(MultiplyAdd);
    if (operation == AreOffered && emit.unit.askDeviceKind() != DeviceKind::Vulkan)
        return emit.boolean(false);
    SmallVector<Value*, 4> arguments;
    for (auto [position, type] : enumerate(call.method.parameters))
        arguments.push_back(type->kind == clr::TypeKind::ByRef ? call.pointer(position) : call.value(position));
    Value* result = TileCall::create(emit.ir, operation, arguments);
    if (result->getType()->isVoidTy())
        return Operand{};
    return Operand::number(result->getType()->isIntegerTy(1) ? emit.ir.CreateZExt(result, emit.ir.getInt32Ty())
                                                             : result);
}

} // namespace kiln::import
