#pragma once

#include "import/flow.h"

namespace kiln::import {

/// A throw whose exception the host builds from a site and words.
struct Origin {
    uint32_t site;
    llvm::SmallVector<llvm::Value*> words;
};

/// Adds calling, throwing and catching to Values, for one method.
///
/// Where no try block is open, in this method or in a caller, a throw is a `kiln.check`. Elsewhere it fills in the
/// record of the innermost clause, {class, object, site, words...}, and branches to the search for a handler; a guarded
/// method fills in its caller's record and returns. Inlining then leaves only plain branches.
class Emitter : public Values {
public:
    /// A stub only has the method's signature, and not its IL.
    enum Role { Body, Stub };

    Emitter(Unit& unit, const clr::Method& method, Callee& callee, Guard guard, Role role = Body);

    /// Sets the instruction that the code which follows belongs to.
    void moveTo(const il::Instruction& instruction);

    Guard guard() const;
    bool isGuarded() const { return guard() != Guard::None; }

    /// Throws one of the runtime's own exceptions unless `ok`.
    void check(llvm::Value* ok, SiteKind kind, llvm::ArrayRef<llvm::Value*> words = {});
    void checkNotNull(llvm::Value* reference) { check(ir.CreateIsNotNull(reference), SiteKind::Null); }
    /// Does nothing if the user has turned bounds checks off.
    void checkIndex(llvm::Value* index, llvm::Value* length);
    /// Fails the launch unless `ok`, past any handler.
    void checkOrFail(llvm::Value* ok, SiteKind kind, llvm::ArrayRef<llvm::Value*> words);

    /// Calls a method's function or its dispatcher, and goes to the handler if it threw.
    Operand invoke(const Callee& called, const clr::Method& target, llvm::ArrayRef<Operand> operands,
                   llvm::Value* receiverClass = nullptr);

    // Each of these ends the block.
    /// `type` is needed only where `isGuarded`. `object` is the exception with its own fields set, if it has any.
    void raise(const Origin& origin, const clr::Type* type, llvm::Value* object = nullptr);
    void throwObject(const Operand& exception);
    void rethrow(size_t clause);
    void leave(uint32_t target);
    void endFinally();
    void endFilter(llvm::Value* accepts);
    /// A struct is stored at `resultAddress`.
    void returnValue(const Operand& result, llvm::Value* resultAddress);
    /// Returns with no meaningful result.
    void abandon();

    /// The innermost catch clause whose handler is being read.
    std::optional<size_t> catching() const;
    /// The innermost clause, from `first` on, whose try block or filter holds `offset`.
    std::optional<size_t> protecting(uint32_t offset, size_t first = 0) const;

    const clr::Method& method;
    const il::Code& code;
    const std::vector<clr::Clause>& clauses;
    Flow flow;
    /// Set while the kernel builds the fields of an exception whose message is left to the host.
    std::optional<Origin> pendingThrow;
    /// An earlier instruction that one is known to lead to, or -1 for a way out of its try block or method. This spares
    /// findThrowPath a walk to the end of the method from every `new`.
    llvm::DenseMap<uint32_t, int64_t> leadsBackTo;

private:
    /// A finally block or a filter, of which all who run it share one copy.
    struct Subroutine {
        llvm::BasicBlock* entry = nullptr;
        llvm::Value* selector = nullptr;
        llvm::SwitchInst* exit = nullptr;
    };
    struct Handler {
        /// The exception that was thrown in the try block, or that is being handled.
        llvm::Value* record = nullptr;
        /// Where a filled-in record goes, and where one goes that this clause catches.
        llvm::BasicBlock *landing = nullptr, *entry = nullptr;
        Subroutine subroutine;
        /// For a filter: its verdict, and the record of what it throws itself, which only makes it fail.
        llvm::Value *verdict = nullptr, *ignored = nullptr;
    };

    // emitter.cpp
    void fillRecord(llvm::Value* exceptionClass, llvm::Value* object, llvm::Value* site,
                    llvm::ArrayRef<llvm::Value*> words);
    void storeOrigin(llvm::Value* address, llvm::Value* site, llvm::ArrayRef<llvm::Value*> words);

    // handlers.cpp
    std::optional<size_t> innermost() const { return protecting(offset_); }
    std::optional<size_t> filtering() const;
    llvm::Value* recordOf(std::optional<size_t> clause);
    llvm::Value* currentRecord();
    void unwind();
    void search(size_t first);
    void passToCaller(llvm::Value* record);
    void enterWithException(size_t clause, uint32_t offset);
    llvm::Value* runFilter(size_t clause);
    void runSubroutine(size_t clause);
    bool filterObserves() const;
    llvm::Value* word(llvm::Value* record, unsigned index) { return offsetBy(record, 8 * index); }

    static constexpr unsigned classWord = 0, objectWord = 1, siteWord = 2;

    Callee& callee_;
    Guard callerGuard_;
    llvm::Value* callerRecord_;
    std::vector<Handler> handlers_;
    uint32_t offset_ = 0;
};

} // namespace kiln::import
