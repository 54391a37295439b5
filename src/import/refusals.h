#pragma once

#include "clr/clr.h"
#include "ir/frames.h"

#include <optional>

namespace kiln {

/// Why something cannot run. refusals.cpp has the words for each.
enum class Reason {
    InputOutput,
    Lock,
    Threading,
    Reflection,
    Environment,
    NativeCode,
    HardwareIntrinsic,
    InsideRuntime,
    NoCode,
    Text,
    Culture,
    Finalizer,
    FunctionPointer,
    CombinedDelegate,
    ArrayOfUnknownRank,
    ThreadStatic,
    OverlappingField,
    FilterBeforeFinally,
    ExceptionMember,
    ExceptionOutsideThrow,
    ThrowWithEffects,
    ThrowNotEvident,
    ThrowReadsKernelMemory,
    ThrowWithManyValues,
    RareInstruction,
    ObjectAddress,
    TooDeep,
    TypesTooDeep,
    TooLarge,
    PtxElsewhere,
    PtxNotConstant,
    PtxOperandType,
    PtxHiddenWrite,
    PtxText,
    Race,
    NoDoubles,
    NoWideAtomics,
    HashOfNewObject,
    NoGroup,
    RecursiveCollective,
    SharedLength,
};

struct Refusal {
    Reason reason;
    /// The type, field or method that the message names.
    clr::Handle subject;
};

struct PlacedRefusal {
    Refusal refusal;
    std::vector<Frame> frames;
};

/// Why a library method is refused without a look at its IL, if it is.
std::optional<Reason> forbiddenBecause(const clr::Method& method);

/// The innermost of the frames that is the user's, as `File.cs:LINE` or else as its method.
std::string userPosition(clr::Clr& clr, llvm::ArrayRef<Frame> frames);

/// Throws a CompileError with one cause for each line of the user's code, unless there are none.
void refuseIfAny(clr::Clr& clr, std::string_view device, const std::vector<PlacedRefusal>& refusals);

} // namespace kiln
