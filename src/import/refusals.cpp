#include "import/refusals.h"

#include "support/error.h"

#include <set>

namespace kiln {
namespace {

using enum Reason;

constexpr size_t mostCauses = 20;
/// A longer chain of calls is shown without its middle.
constexpr size_t callsAtEachEnd = 10;

struct Words {
    /// {0} is the subject.
    const char* cause;
    const char* advice;
};

Words wordsFor(Reason reason) {
    constexpr const char* doBefore = "Do that before the launch and capture the result.";
    constexpr const char* useLocals = "Compute the values that the exception needs into local variables first.";
    constexpr const char* split = "Split the work into several launches.";
    switch (reason) {
    case InputOutput:
        return {"{0} does I/O, which a kernel cannot do.",
                "Do the I/O before or after the launch. To print while you debug, run the body on Device.Debug."};
    case Lock:
        return {"{0} takes a lock, which items that run in lockstep cannot do.",
                "Use Interlocked, or let each item write an element of its own."};
    case Threading: return {"{0} waits or starts other work, which a kernel cannot do.", "Move it out of the body."};
    case Reflection: return {"{0} uses reflection, which a kernel cannot do.", doBefore};
    case Environment: return {"{0} asks the process or the operating system, which a kernel cannot do.", doBefore};
    case NativeCode:
        return {"{0} is native code, which a kernel cannot call.",
                "Write the function in C#, or call it before the launch."};
    case HardwareIntrinsic:
        return {"{0} is an instruction of one processor.",
                "Test IsSupported, which is false in a kernel, or write scalar code: Kiln vectorises it."};
    case InsideRuntime: return {"{0} is implemented inside the .NET runtime, where a kernel cannot reach.", doBefore};
    case NoCode:
        return {"{0} has no IL that can be read.",
                "Use a lambda or a method that was compiled from source, not one made at run time."};
    case Text:
        return {"{0} formats text, which a kernel can do only in a throw statement.",
                "Store the numbers, and format them after the launch."};
    case Culture:
        return {"{0} reads a culture's data, which a kernel cannot do.",
                "Compare text with StringComparison.Ordinal, change case with the Invariant methods, and parse numbers "
                "before the launch."};
    case Finalizer:
        return {"{0} makes an object with a finalizer, which would never run.", "Make the object before the launch."};
    case FunctionPointer: return {"{0} is used with a function pointer.", "Use a delegate."};
    case CombinedDelegate:
        return {"This {0} is several delegates combined with +, which a kernel cannot call.",
                "Capture an array of the delegates instead."};
    case ArrayOfUnknownRank:
        return {"{0} is used on an array whose rank is not known here.",
                "Give the variable its array type instead of Array."};
    case ThreadStatic:
        return {"{0} is [ThreadStatic], but items have no threads of their own.", "Use a local variable."};
    case OverlappingField:
        return {"{0} is a field of a class with explicit layout.", "Put the overlapping fields in a struct."};
    case FilterBeforeFinally:
        return {"{0} may run a finally block, which a kernel does before the filter of this try block and .NET after.",
                "Let the filter test only the exception and local values, or test inside the catch block."};
    case ExceptionMember:
        return {"{0} is made by the host, after the launch. In a kernel an exception has only its type and the fields "
                "of the user's own classes.",
                "Catch the exception around the launch, or give it a field of its own."};
    case ExceptionOutsideThrow:
        return {"This creates a {0} that may not be thrown. A kernel can make an exception only in a throw statement.",
                "Write `throw new`, or make the exception before the launch."};
    case ThrowWithEffects:
        return {"{0} changes other state while it builds an exception inside a try block.", useLocals};
    case ThrowNotEvident:
        return {"{0} throws inside a try block, in a way that hides the exception's type or fields.",
                "Write `throw new`, with its arguments in local variables."};
    case ThrowReadsKernelMemory: return {"The exception is built on the host, which cannot read this {0}.", useLocals};
    case ThrowWithManyValues:
        return {"{0} builds its exception from more values than a kernel can hand to the host.", useLocals};
    case RareInstruction: return {"{0} uses __arglist or a typed reference.", "Use ordinary parameters."};
    case ObjectAddress:
        return {"{0} takes the address of an object, which has none in a kernel.", "Use a ref to one of its fields."};
    case TooDeep: return {"Calls nest more than 1,000 deep at {0}.", split};
    case TypesTooDeep:
        return {"Generic arguments nest more than 64 deep, or name more than 10,000 types, at {0}.",
                "Do not call a generic method with ever larger types."};
    case TooLarge: return {"The kernel has more than 1,000,000 IL instructions by the time that it calls {0}.", split};
    case HashOfNewObject:
        return {
            "This takes the default hash code of an {0} that the kernel makes and keeps, which the host would change.",
            "Override GetHashCode and Equals, or make the object before the launch."};
    case NoGroup:
        return {"{0} needs a group, which the items of a For do not have.", "Run the body with Device.Launch."};
    case RecursiveCollective:
        return {"{0} is for all items of a group together, and cannot be used in a recursive or very large method.",
                "Write the recursion as a loop, or make this call outside it."};
    case SharedLength:
        return {"{0} gets a length that is not known when the launch starts.",
                "Compute the length before the launch and capture it."};
    case PtxElsewhere:
        return {"{0} is inline PTX, which only CUDA devices run.",
                "Test Target.IsCuda, and give other devices a path in C#."};
    case PtxNotConstant:
        return {"{0} gets a text that is not a constant.", "Write the text in the call, or as a const string."};
    case PtxOperandType:
        return {"No PTX register holds this operand of type {0}.",
                "Use bool, numbers of 16, 32 or 64 bits, tuples of those, and as inputs Ptx.Reads and Ptx.Writes."};
    case PtxHiddenWrite:
        return {"{0} has no effect but its result, so it cannot write through an address.", "Use Ptx.Run."};
    case PtxText:
        return {"{0} gets a text that names an operand beyond the last, or that is not ASCII.",
                "Number the results and then the inputs, from %0."};
    case NoDoubles:
        return {"{0} computes with double, which this device cannot do.",
                "Use float, MathF and literals such as 0.5f. Capabilities.HasDoubles tells which devices can."};
    case NoWideAtomics:
        return {
            "{0} updates 64 bits atomically or allocates an object, which takes that, and this device cannot do it.",
            "Use 32-bit counters, and structs for objects. Capabilities.HasAtomics64 tells which devices can."};
    case Race:
        return {"Every item reads and writes {0}, so the items race and updates are lost.",
                "For a total, write a query: `sum = device.Range(n).Sum(i => a[i])`, or Min, Max, Count or Aggregate. "
                "Otherwise use Interlocked, or let each item write an element of its own."};
    }
    throw InternalError("a refusal has no words");
}

/// Formatting reads the thread's culture. Text that is only copied or joined does not.
bool formatsText(const clr::Method& method) {
    static const std::set<std::string_view> onlyCopy = {"System.String", "System.Char", "System.Span`1",
                                                        "System.ReadOnlySpan`1", "System.Text.StringBuilder"};
    return method.result->is("System.String") &&
           (method.name == "Format" || (method.name == "ToString" && !onlyCopy.contains(method.owner->name)));
}

/// The methods of `frames`, which are innermost first, as a chain of calls from the outermost.
std::string chainOf(clr::Clr& clr, llvm::ArrayRef<Frame> frames) {
    std::string chain;
    for (const Frame& frame : llvm::reverse(frames))
        chain += (chain.empty() ? "" : " > ") + clr.displayName(frame.method);
    return chain;
}

size_t userFrame(clr::Clr& clr, llvm::ArrayRef<Frame> frames) {
    size_t user = 0;
    while (user + 1 < frames.size() && clr.method(frames[user].method).owner->has(clr::Type::Library))
        user++;
    return user;
}

/// The user's position and the paragraph for it.
std::pair<std::string, std::string> explain(clr::Clr& clr, const PlacedRefusal& placed) {
    llvm::ArrayRef<Frame> frames = placed.frames;
    const size_t user = userFrame(clr, frames);
    // What calls a query's lambda is of no help to its author.
    while (frames.size() > user + 1 && clr.method(frames.back().method).owner->has(clr::Type::Library))
        frames = frames.drop_back();
    auto position = [&](const Frame& frame) { return userPosition(clr, frame); };

    Words words = wordsFor(placed.refusal.reason);
    std::string cause = words.cause;
    cause.replace(cause.find("{0}"), 3, clr.displayName(placed.refusal.subject));
    std::string where = position(frames[user]);
    std::string text = where + ": " + cause + "\n";
    if (user > 0)
        text += "    through " + chainOf(clr, frames.take_front(user)) + "\n";
    for (size_t i = user; i + 1 < frames.size(); i++) {
        if (i < user + callsAtEachEnd || i + 1 + callsAtEachEnd >= frames.size())
            text += "    in " + clr.displayName(frames[i].method) + ", called from " + position(frames[i + 1]) + "\n";
        else if (i == user + callsAtEachEnd)
            text += "    ...\n";
    }
    bool hasLine = !clr.sourceLine(frames[user].method, frames[user].offset).empty();
    return {hasLine ? where : text, text + "  " + words.advice + "\n"};
}

} // namespace

std::string userPosition(clr::Clr& clr, llvm::ArrayRef<Frame> frames) {
    const Frame& frame = frames[userFrame(clr, frames)];
    std::string line = clr.sourceLine(frame.method, frame.offset);
    return line.empty() ? clr.displayName(frame.method) : line;
}

std::optional<Reason> forbiddenBecause(const clr::Method& method) {
    static constexpr std::pair<std::string_view, Reason> families[] = {
        {"System.IO.", InputOutput},
        {"System.Console", InputOutput},
        {"System.Net.", InputOutput},
        {"System.Diagnostics.Debug", InputOutput},
        {"System.Diagnostics.Trace", InputOutput},
        {"System.Threading.Monitor", Lock},
        {"System.Threading.Lock", Lock},
        {"System.Threading.SpinLock", Lock},
        {"System.Threading.", Threading},
        {"System.Collections.Concurrent.", Lock},
        {"System.Reflection.", Reflection},
        {"System.RuntimeType", Reflection},
        {"Microsoft.FSharp.Core.Printf", Text},
        {"System.Type", Reflection},
        {"System.Activator", Reflection},
        {"System.Environment", Environment},
        {"System.GC", Environment},
        {"System.Diagnostics.", Environment},

        {"System.Runtime.Intrinsics.X86.", HardwareIntrinsic},
        {"System.Runtime.Intrinsics.Arm.", HardwareIntrinsic},
        {"System.Runtime.Intrinsics.Wasm.", HardwareIntrinsic},
        {"System.Runtime.CompilerServices.DefaultInterpolatedStringHandler", Text},

    };
    if (method.has(clr::Method::Native))
        return NativeCode;
    if (method.has(clr::Method::Synchronized))
        return Lock;
    if (!method.owner->has(clr::Type::Library) || method.owner->name.starts_with("System.IO.Hashing."))
        return std::nullopt;
    if (method.owner->has(clr::Type::Exception) && method.hasThis() && method.name != "GetType")
        return ExceptionMember;
    if (method.owner->name == "System.Threading.Interlocked" || method.owner->name == "System.Threading.Volatile")
        return std::nullopt;
    if (method.owner->name == "Kiln.Device" || method.owner->name == "Kiln.DeviceStream")
        return Threading;
    if (method.owner->name == "System.Globalization.CultureInfo" && method.name != "get_InvariantCulture")
        return Culture;
    for (auto [prefix, reason] : families)
        if (method.owner->name.starts_with(prefix))
            return reason;
    return formatsText(method) ? std::optional(Text) : std::nullopt;
}

void refuseIfAny(clr::Clr& clr, std::string_view device, const std::vector<PlacedRefusal>& refusals) {
    if (refusals.empty())
        return;
    std::vector<PlacedRefusal> ordered = refusals;
    for (PlacedRefusal& placed : ordered)
        if (placed.frames.empty())
            placed.frames.push_back({clr.launchBody().handle, 0});
    std::ranges::sort(ordered, [](const PlacedRefusal& a, const PlacedRefusal& b) {
        return std::lexicographical_compare(a.frames.rbegin(), a.frames.rend(), b.frames.rbegin(), b.frames.rend());
    });

    std::string message = "This kernel cannot run on " + std::string(device) + ".\n";
    std::set<std::string> named;
    std::set<Frame> seen;
    for (const PlacedRefusal& placed : ordered) {
        if (!seen.insert(placed.frames.front()).second &&
            !clr.method(placed.frames.front().method).owner->has(clr::Type::Library))
            continue;
        auto [where, text] = explain(clr, placed);
        if (named.insert(where).second)
            message += "\n" + text;
        if (named.size() == mostCauses)
            break;
    }
    message.pop_back();
    throw CompileError(message);
}

} // namespace kiln
