#include "import/refusals.h"

#include "support/error.h"

#include <set>

namespace kiln {
namespace {

using enum Reason;

constexpr size_t mostCauses = 20;

struct Words {
    /// {0} is the subject.
    const char* cause;
    const char* advice;
};

Words wordsFor(Reason reason) {
    constexpr const char* doBefore = "Do that before the launch and capture the result.";
    constexpr const char* useStructs = "Use a struct or stackalloc, or make the object before the launch.";
    constexpr const char* useLocals = "Compute the values that the exception needs into local variables first.";
    constexpr const char* split = "Split the work into several launches.";
    switch (reason) {
    case InputOutput:
        return {
            "{0} does I/O, which a kernel cannot do.",
            "Do the I/O before or after the launch. To print or assert while you debug, run the body on Device.Debug."};
    case Lock:
        return {"{0} takes a lock, which items that run in lockstep cannot do.",
                "Use Interlocked, or let each item write an element of its own."};
    case Threading: return {"{0} waits or starts other work, which a kernel cannot do.", "Move it out of the body."};
    case Reflection: return {"{0} uses reflection, which a kernel cannot do.", doBefore};
    case Environment: return {"{0} asks the process or the operating system, which a kernel cannot do.", doBefore};
    case SharedRandom:
        return {"{0} changes a generator that all items would share.",
                "Give each item a generator of its own: a struct seeded from the index."};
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
    case Allocation: return {"Creating a {0} allocates an object, which a kernel cannot do.", useStructs};
    case NewArray:
        return {"Creating an array of {0} allocates an object, which a kernel cannot do.",
                "Use stackalloc, or make the array before the launch."};
    case Boxing:
        return {"Using a {0} as an object or an interface allocates a box, which a kernel cannot do.",
                "Pass it as a generic argument with a constraint."};
    case Text:
        return {"{0} builds a string, which a kernel can do only in a throw statement.",
                "Store the numbers, and format them after the launch."};
    case VirtualCall:
        return {"{0} is a virtual or interface call, whose target is not known.",
                "Call it on a sealed class, or on a struct passed as a generic argument."};
    case DelegateCall:
        return {"{0} is used through a delegate or a function pointer.",
                "Call the method directly, or pass a struct as a generic argument."};
    case Recursion:
        return {"{0} calls itself, which a kernel cannot do.",
                "Write it as a loop, with a stackalloc for its stack if it needs one."};
    case Cast:
        return {"The cast to {0} tests an object's class, which a kernel cannot do.",
                "Cast before the launch and capture the result."};
    case ArrayOfReferences:
        return {"The elements of this array are or hold references ({0}), which a kernel cannot follow.",
                "Copy the values into an array of numbers or of structs without references."};
    case ArrayOfUnknownRank:
        return {"{0} is used on an array whose rank is not known here.",
                "Give the variable its array type instead of Array."};
    case ThreadStatic:
        return {"{0} is [ThreadStatic], but items have no threads of their own.", "Use a local variable."};
    case OverlappingField:
        return {"{0} is a field of a class with explicit layout.", "Put the overlapping fields in a struct."};
    case ExceptionFilter:
        return {"{0} has an exception filter, which a kernel cannot run.",
                "Test the condition inside the catch block, and rethrow with `throw;`."};
    case ExceptionObject:
        return {"{0} uses an exception object. In a kernel, a caught exception can only be tested for its type or "
                "rethrown.",
                "Catch it around the launch instead."};
    case ThrowWithEffects:
        return {"{0} changes other state while it builds an exception inside a try block.", useLocals};
    case ThrowOfUnknownType:
        return {"{0} throws inside a try block, but the exception's type is not evident.",
                "Write `throw new` with the exception's type."};
    case ThrowReadsKernelMemory: return {"The exception is built on the host, which cannot read this {0}.", useLocals};
    case ThrowWithManyValues:
        return {"{0} builds its exception from more values than a kernel can hand to the host.", useLocals};
    case RareInstruction: return {"{0} uses __arglist, a typed reference or jmp.", "Use ordinary parameters."};
    case TooDeep: return {"Calls nest more than 200 deep at {0}.", split};
    case TooLarge: return {"{0} has more than 1,000,000 instructions with all that it calls.", split};
    case Race:
        return {"Every item reads and writes {0}, so the items race and updates are lost.",
                "Use Interlocked, or let each item write an element of its own and combine them after the launch."};
    case StoresReference:
        return {"This stores a reference into {0}, which a kernel cannot do.", "Store an index or the values instead."};
    case ObjectGraph:
        return {"The kernel walks through objects by way of {0}, and cannot know which it will reach.",
                "Copy the values into arrays before the launch."};
    case TooManyCaptures:
        return {"The kernel reaches more than 1,000 captured objects, among them {0}.",
                "Copy the values into arrays before the launch."};
    }
    throw InternalError("a refusal has no words");
}

/// The methods of `frames`, which are innermost first, as a chain of calls from the outermost.
std::string chainOf(clr::Clr& clr, llvm::ArrayRef<Frame> frames) {
    std::string chain;
    for (const Frame& frame : llvm::reverse(frames))
        chain += (chain.empty() ? "" : " > ") + clr.displayName(frame.method);
    return chain;
}

/// The user's position and the paragraph for it.
std::pair<std::string, std::string> explain(clr::Clr& clr, const PlacedRefusal& placed) {
    llvm::ArrayRef<Frame> frames = placed.frames;
    size_t user = 0;
    while (user + 1 < frames.size() && clr.method(frames[user].method).owner->has(clr::Type::Library))
        user++;
    auto position = [&](const Frame& frame) {
        std::string line = clr.sourceLine(frame.method, frame.offset);
        return line.empty() ? clr.displayName(frame.method) : line;
    };

    Words words = wordsFor(placed.refusal.reason);
    std::string cause = words.cause;
    cause.replace(cause.find("{0}"), 3, clr.displayName(placed.refusal.subject));
    std::string where = position(frames[user]);
    std::string text = where + ": " + cause + "\n";
    if (user > 0)
        text += "    through " + chainOf(clr, frames.take_front(user)) + "\n";
    for (size_t i = user; i + 1 < frames.size(); i++)
        text += "    in " + clr.displayName(frames[i].method) + ", called from " + position(frames[i + 1]) + "\n";
    bool hasLine = !clr.sourceLine(frames[user].method, frames[user].offset).empty();
    return {hasLine ? where : text, text + "  " + words.advice + "\n"};
}

} // namespace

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
        {"System.Type", Reflection},
        {"System.Activator", Reflection},
        {"System.Environment", Environment},
        {"System.GC", Environment},
        {"System.Diagnostics.", Environment},
        {"System.Random", SharedRandom},
        {"System.Runtime.Intrinsics.X86.", HardwareIntrinsic},
        {"System.Runtime.Intrinsics.Arm.", HardwareIntrinsic},
        {"System.Runtime.Intrinsics.Wasm.", HardwareIntrinsic},
        {"System.Runtime.CompilerServices.DefaultInterpolatedStringHandler", Text},
        {"System.Text.StringBuilder", Text},
    };
    if (method.has(clr::Method::Native))
        return NativeCode;
    if (method.has(clr::Method::Synchronized))
        return Lock;
    if (method.owner->has(clr::Type::Exception) && method.hasThis())
        return ExceptionObject;
    if (!method.owner->has(clr::Type::Library))
        return std::nullopt;
    if (method.owner->name == "Kiln.Device" || method.owner->name == "Kiln.DeviceStream")
        return Threading;
    for (auto [prefix, reason] : families)
        if (method.owner->name.starts_with(prefix))
            return reason;
    return method.result->is("System.String") && method.arguments.empty() && method.owner->arguments.empty()
               ? std::optional(Text)
               : std::nullopt;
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
