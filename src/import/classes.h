#pragma once

#include "import/import.h"

#include <llvm/IR/Module.h>

#include <set>

namespace kiln::import {

class Unit;
class Emitter;
struct Callee;
enum class Guard;

/// What an enum is made of, which its kind does not tell: that of a char is a ushort's. Any other type is itself.
const clr::Type& underlyingType(clr::Clr& clr, const clr::Type& type);

/// The classes whose objects a kernel may meet, and the functions that tell them apart.
///
/// These are the classes that launches have captured and those that imported code makes. Each can bring new targets
/// of virtual calls, and those new classes, so the functions are defined last, at the fixed point.
class Classes {
public:
    explicit Classes(Unit& unit);
    ~Classes();

    void add(clr::Handle known) { known_.insert(known); }

    /// The function for a virtual, interface or delegate call on a `receiver`; see ir/markers.h.
    const Callee& dispatcher(const clr::Method& method, const clr::Type& receiver, Guard guard);

    /// `i1 (i32 class)`: whether an object is a `type`.
    llvm::Function* castTest(const clr::Type& type);
    /// `i1 (i32 class)`: whether an object unboxes as `type`, as an enum does as its underlying type.
    llvm::Function* unboxTest(const clr::Type& type);
    /// `i1 (i32 array's class, i32 value's class)`: whether an `array` can hold a `value` that is not null.
    llvm::Function* storeTest(const clr::Type& array, const clr::Type& value);

    /// `i64 (i32 class, i32 length)`: a new array of that class, which is an `array`.
    llvm::Function* arrayMaker(const clr::Type& array);

    void finish();

    /// The types whose subclasses the code depends on.
    const std::set<clr::Handle>& openTypes() const { return open_; }

    /// Which of the `captured` classes fit each field that the code uses.
    std::map<clr::Handle, CapturedClasses> capturedInFields(llvm::ArrayRef<clr::Handle> captured) const;

private:
    struct Dispatcher;
    enum class Test { Cast, Unbox, Store, MakeArray };

    llvm::Function* test(Test kind, const clr::Type& type, const clr::Type* value = nullptr);
    bool addCases(Dispatcher& dispatcher);
    void defineArrayMaker(const clr::Type& array, llvm::Function& function);
    void defineTest(Test kind, const clr::Type& type, const clr::Type* value, llvm::Function& function);

    Unit& unit_;
    std::set<clr::Handle> known_, open_;
    std::map<std::tuple<clr::Handle, clr::Handle, Guard>, std::unique_ptr<Dispatcher>> dispatchers_;
    std::map<std::tuple<Test, clr::Handle, clr::Handle>, llvm::Function*> tests_;
};

} // namespace kiln::import
