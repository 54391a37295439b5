#pragma once

#include "clr/metadata.h"

#include <optional>
#include <vector>

namespace kiln::il {

/// ECMA-335's opcodes, by their encodings. Short forms never occur: the decoder widens them.
enum class Op : uint16_t {
    Nop = 0x00,
    Break,
    Ldnull = 0x14,
    LdcI4 = 0x20,
    LdcI8,
    LdcR4,
    LdcR8,
    Dup = 0x25,
    Pop,
    Jmp,
    Call,
    Calli,
    Ret,
    Br = 0x38,
    Brfalse,
    Brtrue,
    Beq,
    Bge,
    Bgt,
    Ble,
    Blt,
    BneUn,
    BgeUn,
    BgtUn,
    BleUn,
    BltUn,
    Switch,
    LdindI1,
    LdindU1,
    LdindI2,
    LdindU2,
    LdindI4,
    LdindU4,
    LdindI8,
    LdindI,
    LdindR4,
    LdindR8,
    LdindRef,
    StindRef,
    StindI1,
    StindI2,
    StindI4,
    StindI8,
    StindR4,
    StindR8,
    Add,
    Sub,
    Mul,
    Div,
    DivUn,
    Rem,
    RemUn,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrUn,
    Neg,
    Not,
    ConvI1,
    ConvI2,
    ConvI4,
    ConvI8,
    ConvR4,
    ConvR8,
    ConvU4,
    ConvU8,
    Callvirt,
    Cpobj,
    Ldobj,
    Ldstr,
    Newobj,
    Castclass,
    Isinst,
    ConvRUn,
    Unbox = 0x79,
    Throw,
    Ldfld,
    Ldflda,
    Stfld,
    Ldsfld,
    Ldsflda,
    Stsfld,
    Stobj,
    ConvOvfI1Un,
    ConvOvfI2Un,
    ConvOvfI4Un,
    ConvOvfI8Un,
    ConvOvfU1Un,
    ConvOvfU2Un,
    ConvOvfU4Un,
    ConvOvfU8Un,
    ConvOvfIUn,
    ConvOvfUUn,
    Box,
    Newarr,
    Ldlen,
    Ldelema,
    LdelemI1,
    LdelemU1,
    LdelemI2,
    LdelemU2,
    LdelemI4,
    LdelemU4,
    LdelemI8,
    LdelemI,
    LdelemR4,
    LdelemR8,
    LdelemRef,
    StelemI,
    StelemI1,
    StelemI2,
    StelemI4,
    StelemI8,
    StelemR4,
    StelemR8,
    StelemRef,
    Ldelem,
    Stelem,
    UnboxAny,
    ConvOvfI1 = 0xB3,
    ConvOvfU1,
    ConvOvfI2,
    ConvOvfU2,
    ConvOvfI4,
    ConvOvfU4,
    ConvOvfI8,
    ConvOvfU8,
    Refanyval = 0xC2,
    Ckfinite,
    Mkrefany = 0xC6,
    Ldtoken = 0xD0,
    ConvU2,
    ConvU1,
    ConvI,
    ConvOvfI,
    ConvOvfU,
    AddOvf,
    AddOvfUn,
    MulOvf,
    MulOvfUn,
    SubOvf,
    SubOvfUn,
    Endfinally,
    Leave,
    StindI = 0xDF,
    ConvU,
    Arglist = 0xFE00,
    Ceq,
    Cgt,
    CgtUn,
    Clt,
    CltUn,
    Ldftn,
    Ldvirtftn,
    Ldarg = 0xFE09,
    Ldarga,
    Starg,
    Ldloc,
    Ldloca,
    Stloc,
    Localloc,
    Endfilter = 0xFE11,
    Unaligned,
    Volatile,
    Tail,
    Initobj,
    Constrained,
    Cpblk,
    Initblk,
    Rethrow = 0xFE1A,
    Sizeof = 0xFE1C,
    Refanytype,
    Readonly,
};

constexpr bool within(Op op, Op first, Op last) {
    return op >= first && op <= last;
}

struct Instruction {
    uint32_t offset = 0;
    Op op = Op::Nop;
    /// A constant's bits, a token or a variable's number.
    int64_t operand = 0;
    /// The indices of the instructions that it may branch to.
    std::vector<uint32_t> targets;

    bool fallsThrough() const;
    bool isCall() const { return op == Op::Call || op == Op::Callvirt || op == Op::Newobj; }
    bool usesVariable() const { return within(op, Op::Ldarg, Op::Stloc); }
    bool storesVariable() const { return op == Op::Starg || op == Op::Stloc; }
    bool addressesVariable() const { return op == Op::Ldarga || op == Op::Ldloca; }
    /// Numbers the arguments and then the locals in one sequence.
    size_t variable(const clr::Method& method) const { return operand + (op >= Op::Ldloc ? method.operandCount() : 0); }
};

using Code = std::vector<Instruction>;

Code decode(std::string_view il);

/// The index of the instruction that starts at `offset`.
uint32_t indexAt(const Code& code, int64_t offset);

struct StackEffect {
    unsigned pops, pushes;
};

/// For any instruction but a call or a return.
StackEffect stackEffect(Op op);

/// The kind of value that an instruction such as ldind.i2, stelem.r4 or conv.ovf.u1 names.
std::optional<clr::TypeKind> namedKind(Op op);

} // namespace kiln::il
