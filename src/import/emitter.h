#pragma once

#include "import/flow.h"

namespace kiln::import {

/// Adds throwing and catching to Values, for one method.
///
/// Where no try block is open, in this method or in a caller, a throw is a `kiln.check`. Elsewhere it fills in the
/// record of the innermost clause, {token, site, words...}, and branches to that clause's handler; a guarded method
/// fills in its caller's record and returns. Inlining then leaves only plain branches.
class Emitter : public Values {
public:
    Emitter(Unit& unit, const clr::Method& method, Callee& callee, bool guarded);

    /// Sets the instruction that the code which follows belongs to.
    void moveTo(const il::Instruction& instruction);

    bool isGuarded() const { return innermost() || callerRecord_; }

    /// Throws one of the runtime's own exceptions unless `ok`.
    void check(llvm::Value* ok, SiteKind kind);
    void checkNotNull(llvm::Value* reference) { check(ir.CreateIsNotNull(reference), SiteKind::Null); }
    /// Does nothing if the user has turned bounds checks off.
    void checkIndex(llvm::Value* index, llvm::Value* length);
    /// Fails the launch unless `ok`, past any handler.
    void checkOrFail(llvm::Value* ok, SiteKind kind, llvm::Value* word);

    /// Imports and calls a method, and goes to the handler if it threw.
    Operand invoke(const clr::Method& target, llvm::ArrayRef<Operand> operands);

    // Each of these ends the block.
    /// `type` is needed only where `isGuarded`.
    void raise(Site site, const clr::Type* type, llvm::ArrayRef<llvm::Value*> words);
    void rethrow(size_t clause);
    void leave(uint32_t target);
    void endFinally();
    /// Returns with no meaningful result.
    void abandon();

    /// The innermost catch clause whose handler is being read.
    std::optional<size_t> catching() const;
    /// The innermost clause, from `first` on, whose try block holds `offset`.
    std::optional<size_t> protecting(uint32_t offset, size_t first = 0) const;

    const clr::Method& method;
    const il::Code& code;
    const std::vector<clr::Clause>& clauses;
    Flow flow;

private:
    struct Handler {
        llvm::Value* record = nullptr;
        /// Where a filled-in record goes.
        llvm::BasicBlock* landing = nullptr;
        /// For a finally: where to go on afterwards.
        llvm::Value* selector = nullptr;
        llvm::SwitchInst* exit = nullptr;
    };

    std::optional<size_t> innermost() const { return protecting(offset_); }
    llvm::Value* recordOf(std::optional<size_t> clause);
    void unwindTo(std::optional<size_t> clause);
    void forward(size_t from, std::optional<size_t> to);
    void buildLanding(size_t clause);
    void runFinally(size_t clause);
    llvm::Value* word(llvm::Value* record, unsigned index) { return offsetBy(record, 8 * index); }

    Callee& callee_;
    llvm::Value* callerRecord_;
    std::vector<Handler> handlers_;
    uint32_t offset_ = 0;
};

} // namespace kiln::import
