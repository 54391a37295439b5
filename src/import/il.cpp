#include "import/il.h"

#include "support/bytes.h"

#include <algorithm>

namespace kiln::il {
namespace {

using enum Op;

Op offsetFrom(Op first, unsigned distance) {
    return static_cast<Op>(static_cast<unsigned>(first) + distance);
}

bool takesToken(Op op) {
    return within(op, Jmp, Calli) || within(op, Callvirt, Isinst) || op == Unbox || within(op, Ldfld, Stobj) ||
           op == Box || op == Newarr || op == Ldelema || within(op, Ldelem, UnboxAny) || op == Refanyval ||
           op == Mkrefany || op == Ldtoken || op == Ldftn || op == Ldvirtftn || op == Initobj || op == Constrained ||
           op == Sizeof;
}

/// Reads one instruction, whose targets are left as distances from its end.
Instruction read(ByteReader& in) {
    auto with = [](Op op, int64_t operand) { return Instruction{0, op, operand, {}}; };
    auto branch = [](Op op, int32_t distance) { return Instruction{0, op, 0, {static_cast<uint32_t>(distance)}}; };

    unsigned code = in.read<uint8_t>();
    if (code == 0xFE)
        code = 0xFE00 | in.read<uint8_t>();
    if (code >= 0x02 && code <= 0x0D)
        return with(std::array{Ldarg, Ldloc, Stloc}[(code - 2) / 4], (code - 2) % 4);
    if (code >= 0x0E && code <= 0x13)
        return with(offsetFrom(Ldarg, code - 0x0E), in.read<uint8_t>());
    if (code >= 0x15 && code <= 0x1E)
        return with(LdcI4, static_cast<int>(code) - 0x16);
    if (code == 0x1F)
        return with(LdcI4, in.read<int8_t>());
    if (code >= 0x2B && code <= 0x37)
        return branch(offsetFrom(Br, code - 0x2B), in.read<int8_t>());
    if (code == 0xDE)
        return branch(Leave, in.read<int8_t>());

    auto op = static_cast<Op>(code);
    if (within(op, Br, BltUn) || op == Leave)
        return branch(op, in.read<int32_t>());
    if (op == Switch)
        return {0, op, 0, in.readList<uint32_t>()};
    if (op == LdcI4 || op == LdcR4 || takesToken(op))
        return with(op, in.read<int32_t>());
    if (op == LdcI8 || op == LdcR8)
        return with(op, in.read<int64_t>());
    if (within(op, Ldarg, Stloc))
        return with(op, in.read<uint16_t>());
    return with(op, op == Unaligned ? in.read<uint8_t>() : 0);
}

} // namespace

bool Instruction::fallsThrough() const {
    return op != Br && op != Leave && op != Ret && op != Throw && op != Rethrow && op != Endfinally &&
           op != Endfilter && op != Jmp;
}

Code decode(std::string_view il) {
    Code code;
    for (ByteReader in(il); !in.atEnd();) {
        size_t offset = il.size() - in.remaining();
        Instruction& instruction = code.emplace_back(read(in));
        instruction.offset = offset;
        for (uint32_t& target : instruction.targets)
            target += il.size() - in.remaining();
    }
    if (!code.empty() && code.back().fallsThrough())
        throw InternalError("the IL runs past its end");
    for (Instruction& instruction : code)
        for (uint32_t& target : instruction.targets)
            target = indexAt(code, target);
    return code;
}

uint32_t indexAt(const Code& code, int64_t offset) {
    auto found = std::ranges::lower_bound(code, offset, {}, &Instruction::offset);
    if (found == code.end() || found->offset != offset)
        throw InternalError("the IL branches to no instruction");
    return found - code.begin();
}

StackEffect stackEffect(Op op) {
    if (within(op, Ldnull, LdcR8))
        return {0, 1};
    if (within(op, Beq, BltUn) || within(op, StindRef, StindR8))
        return {2, 0};
    if (within(op, Add, ShrUn) || within(op, AddOvf, SubOvfUn) || within(op, Ceq, CltUn) ||
        within(op, Ldelema, LdelemRef))
        return {2, 1};
    if (within(op, StelemI, StelemRef))
        return {3, 0};
    switch (op) {
    case Nop:
    case Break:
    case Br:
    case Leave:
    case Endfinally:
    case Rethrow:
    case Jmp:
    case Unaligned:
    case Volatile:
    case Tail:
    case Constrained:
    case Readonly: return {0, 0};
    case Ldarg:
    case Ldarga:
    case Ldloc:
    case Ldloca:
    case Ldstr:
    case Ldsfld:
    case Ldsflda:
    case Ldtoken:
    case Ldftn:
    case Arglist:
    case Sizeof: return {0, 1};
    case Pop:
    case Brfalse:
    case Brtrue:
    case Switch:
    case Throw:
    case Starg:
    case Stloc:
    case Stsfld:
    case Initobj:
    case Endfilter: return {1, 0};
    case Dup: return {1, 2};
    case Cpobj:
    case Stfld:
    case Stobj:
    case StindI: return {2, 0};
    case Ldelem: return {2, 1};
    case Stelem:
    case Cpblk:
    case Initblk: return {3, 0};
    default: return {1, 1};
    }
}

std::optional<clr::TypeKind> namedKind(Op op) {
    using enum clr::TypeKind;
    switch (op) {
    case LdindI1:
    case StindI1:
    case LdelemI1:
    case StelemI1:
    case ConvI1:
    case ConvOvfI1:
    case ConvOvfI1Un: return I8;
    case LdindU1:
    case LdelemU1:
    case ConvU1:
    case ConvOvfU1:
    case ConvOvfU1Un: return U8;
    case LdindI2:
    case StindI2:
    case LdelemI2:
    case StelemI2:
    case ConvI2:
    case ConvOvfI2:
    case ConvOvfI2Un: return I16;
    case LdindU2:
    case LdelemU2:
    case ConvU2:
    case ConvOvfU2:
    case ConvOvfU2Un: return U16;
    case LdindI4:
    case StindI4:
    case LdelemI4:
    case StelemI4:
    case ConvI4:
    case ConvOvfI4:
    case ConvOvfI4Un: return I32;
    case LdindU4:
    case LdelemU4:
    case ConvU4:
    case ConvOvfU4:
    case ConvOvfU4Un: return U32;
    case LdindI8:
    case StindI8:
    case LdelemI8:
    case StelemI8:
    case ConvI8:
    case ConvOvfI8:
    case ConvOvfI8Un:
    case LdindI:
    case StindI:
    case LdelemI:
    case StelemI:
    case ConvI:
    case ConvOvfI:
    case ConvOvfIUn: return I64;
    case ConvU8:
    case ConvOvfU8:
    case ConvOvfU8Un:
    case ConvU:
    case ConvOvfU:
    case ConvOvfUUn: return U64;
    case LdindR4:
    case StindR4:
    case LdelemR4:
    case StelemR4:
    case ConvR4: return F32;
    case LdindR8:
    case StindR8:
    case LdelemR8:
    case StelemR8:
    case ConvR8:
    case ConvRUn: return F64;
    case LdindRef:
    case StindRef:
    case LdelemRef:
    case StelemRef: return Class;
    default: return std::nullopt;
    }
}

} // namespace kiln::il
