#pragma once

#include "captures/heap_layout.h"
#include "ir/markers.h"

namespace kiln {

/// Writes out the markers that go through the heap of ir/heap.h, whose start is `base`.
///
///   field.x(%o)   =>   base + %o + offset          new.C()   =>   bump the worker's arena, zero, set the class
class HeapCode {
public:
    HeapCode(llvm::Module& module, clr::Clr& clr, HeapLayout& layout);

    /// The value of a Static, Field, Data, Measure or Class marker, computed in front of it.
    llvm::Value* access(llvm::CallInst& marker, llvm::Value* base);
    /// The same for New. An object that `escapes` is put where no later item will reuse it.
    llvm::Value* make(llvm::CallInst& marker, llvm::Value* base, bool escapes);
    /// Frees what the worker's last item made.
    void beginItem(llvm::IRBuilder<>& ir, llvm::Value* base);

    /// Tells LLVM that an access touches only that field or those elements.
    void tag(llvm::Instruction& access, clr::Handle member);

private:
    llvm::Value* objectAt(llvm::IRBuilder<>& ir, llvm::Value* base, llvm::Value* reference);
    llvm::Value* loadHeader(llvm::IRBuilder<>& ir, llvm::Value* object, uint32_t offset, llvm::Type* type);
    void storeHeader(llvm::IRBuilder<>& ir, llvm::Value* object, uint32_t offset, llvm::Value* value);
    llvm::Value* follow(llvm::IRBuilder<>& ir, llvm::Value* base, llvm::Value* object, uint32_t offset,
                        uint64_t alignment);
    llvm::Value* arenaOf(llvm::IRBuilder<>& ir, llvm::Value* base, bool lasts);
    llvm::Value* allocate(llvm::IRBuilder<>& ir, llvm::Value* base, llvm::Value* bytes, bool lasts);
    llvm::Value* makeSequence(llvm::IRBuilder<>& ir, llvm::CallInst& marker, llvm::Value* base, const clr::Type& type,
                              bool escapes);

    llvm::Module& module_;
    clr::Clr& clr_;
    HeapLayout& layout_;
};

} // namespace kiln
