#pragma once

#include "clr/clr.h"
#include "import/refusals.h"
#include "ir/group_shape.h"
#include "ir/options.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>

namespace kiln {

/// Which exception a failed check stands for.
enum class SiteKind : int32_t {
    Null,
    Index,
    /// A null array has length 0, so one check serves for both. Word 0 is the array.
    ArrayIndex,
    DivideByZero,
    Overflow,
    /// Word 0 is the size asked for.
    StackLimit,
    /// The host runs the rest of a throw statement.
    HostThrow,
    InvalidCast,
    ArrayTypeMismatch,
    /// Word 0 is the size asked for.
    HeapLimit,
    CallDepth,
    /// Word 0 is the exception.
    ThrowObject,
    DivergentBarrier,
};

/// The sites that every kernel has, for checks that later stages add or remove.
inline constexpr uint32_t unknownClassSite = 0, heapLimitSite = 1, callDepthSite = 2, divergenceSite = 3;

struct Site {
    SiteKind kind;
    /// For a HostThrow, what import/host_throw.h makes.
    std::string program;
    /// Whether the program reads objects of the launch's plan.
    bool usesObjects = false;
};

/// The attribute of a function `i1 (i32 class)` that tests for a type. It is one pure block of comparisons and
/// logic, so whoever inlines or answers a call of it must keep the class alive.
inline constexpr const char* classTestAttribute = "kiln-class-test";

/// The attribute of a Literal's declaration if it is an array without elements.
inline constexpr const char* emptyArrayAttribute = "kiln-empty";

/// Makes a launch look at a captured object's class even if the code does not, so that it finds a new one.
void keepClassAlive(llvm::IRBuilder<>& ir, llvm::Value* objectClass);

/// The classes that launches have found so far among the objects that some place may hold.
struct CapturedClasses {
    std::vector<clr::Handle> classes;
    /// Whether a launch would report any other class there, since all are of an open type.
    bool isComplete = false;
};

struct Imported {
    /// An item function that has only its indices, with everything that it calls. It holds the markers of
    /// ir/markers.h; checks and Site markers name entries of `sites`, and Refusal markers entries of `refusals`.
    std::unique_ptr<llvm::Module> module;
    std::vector<Site> sites;
    std::vector<Refusal> refusals;
    /// The classes of objects that exist before the launch, and the types whose subclasses the code depends on.
    std::vector<clr::Handle> capturedClasses, openTypes;
    /// For the fields that hold a reference, if there are open types.
    std::map<clr::Handle, CapturedClasses> capturedInFields;
    /// The sizes of groups and subgroups that the code is for.
    GroupShape group;
    /// Whether the module would be different for another kind of device.
    bool dependsOnDeviceKind = false;
    /// The limit at which the importer stopped following calls. Each call that it left has a refusal for that reason.
    std::optional<Reason> passedLimit;
};

/// Translates the launch's body from CIL. The result depends on nothing but the arguments and the CLR's answers.
Imported importKernel(llvm::LLVMContext& context, clr::Clr& clr, const Options& options, uint32_t rank, bool longIndex,
                      const GroupShape& group);

} // namespace kiln
