#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace kiln {

/// A call that stands for something until the front end has resolved it; back ends never see one.
///
/// A reference is an i64 token that is 0 for null and equal only for the same object. What it refers to is reached
/// through markers alone. A marker's number is part of its name, as in `@kiln.field.12`, so that no pass merges two.
struct Marker {
    enum Kind {
        /// i64(): the delegate's target.
        Target,
        /// i64(): the string, Type or other fixed object whose handle is the number.
        Literal,
        /// ptr(): the static field whose handle is the number.
        Static,
        /// ptr(i64 object): the field whose handle is the number.
        Field,
        /// ptr(i64 object): the first element of an array, string or device array. The number is the element
        /// type as clr::storedAs gives it, or for a device array the DeviceMemory<T>.
        Data,
        /// i32(i64 array): the measure that the number names, or 0 for null.
        Measure,
        /// i32(i64 object): the handle of its class, or 0 for null.
        Class,
        /// any(): a refusal that counts only if its value is used.
        RefusedValue,
        /// any(): the launch argument with that number.
        Slot,
        /// i32(): the item's index along that axis, in a launch with groups.
        GlobalIndex,
        /// ptr(i32 handle) and i32(i32 handle): of a shared array whose elements have that many bytes.
        SharedData,
        SharedLength,
        /// ptr(i64 bytes): private memory, whose size is not yet known.
        StackAlloc,
        /// i64(i32 length...): a zeroed object of the class whose handle is the number. An array or a string takes the
        /// length of each axis, which is not negative.
        New,
        /// i32(i32 length): the handle of a shared array whose elements have that many bytes.
        NewShared,
        /// i32(): the site of an exception that may be caught, once the call's source frames are known.
        Site,
        /// any(): the refusal with that number, which counts only if it survives optimisation.
        Refusal,
    };
    Kind kind;
    int32_t number = 0;

    llvm::CallInst* create(llvm::IRBuilderBase& builder, llvm::Type* result,
                           llvm::ArrayRef<llvm::Value*> arguments = {}) const;

    static std::optional<Marker> of(const llvm::Value* value);
    /// The marker's number, if `value` is one of that kind.
    static std::optional<int32_t> numberOf(const llvm::Value* value, Kind kind);
};

/// The numbers of Marker::Measure.
namespace measure {
/// Of any object: RuntimeHelpers.GetHashCode. It is 0 for those that the kernel makes.
inline constexpr int32_t hashCode = -1;
inline constexpr int32_t count = 0;
inline constexpr int32_t rank = 1;
constexpr int32_t length(uint32_t axis) {
    return static_cast<int32_t>(2 + 2 * axis);
}
constexpr int32_t lowerBound(uint32_t axis) {
    return static_cast<int32_t>(3 + 2 * axis);
}
constexpr bool isLowerBound(int32_t number) {
    return number > rank && number % 2 == 1;
}
} // namespace measure

/// The attribute of a function that stands for one virtual, interface or delegate call. Its first parameter is the
/// receiver's Class, and its entry block ends in a switch on that, with a case for each class known so far and a
/// default that is never taken. Each case calls one target. Such a function is `noinline` when the importer ends.
inline constexpr const char* dispatcherAttribute = "kiln-dispatcher";

/// The attribute of a Literal's declaration that gives its class, where that is known.
inline constexpr const char* literalClassAttribute = "kiln-class";

/// The marker calls of one kind in a function, with their numbers.
std::vector<std::pair<llvm::CallInst*, int32_t>> findMarkers(llvm::Function& function, Marker::Kind kind);

} // namespace kiln
