#include "backends/cpu/loaded_object.h"

#include "backends/cpu/math_library.h"
#include "backends/cpu/perf.h"
#include "support/dump.h"
#include "support/llvm_errors.h"
#include "system/library.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>
#include <llvm/Object/ObjectFile.h>

using namespace llvm;

namespace kiln {
namespace {

/// Resolves what the object calls: math functions, and what LLVM expects of the C library and the compiler's runtime.
orc::SymbolMap resolveImports(MemoryBufferRef object, orc::ExecutionSession& session) {
    orc::SymbolMap imports;
    const auto file = valueOrThrow(object::ObjectFile::createObjectFile(object));
    for (const object::SymbolRef& symbol : file->symbols()) {
        if (!(valueOrThrow(symbol.getFlags()) & object::SymbolRef::SF_Undefined))
            continue;
        const StringRef name = valueOrThrow(symbol.getName());
        void* address = findMathFunction(name);
        if (!address)
            address = findInProcess(name.str().c_str());
        if (address)
            imports[session.intern(name)] = {orc::ExecutorAddr::fromPtr(address), JITSymbolFlags::Exported};
    }
    return imports;
}

} // namespace

struct LoadedObject::Linker {
    orc::ExecutionSession session{valueOrThrow(orc::SelfExecutorProcessControl::Create())};
    orc::ObjectLinkingLayer layer{session};
    orc::JITDylib& library = session.createBareJITDylib("kernel");
    /// Why linking failed, which ORC would otherwise print.
    std::string problems;

    Linker() {
        session.setErrorReporter([this](Error error) { problems += toString(std::move(error)) + '\n'; });
        if (Dump::areLinesRequested())
            describeToPerf(layer);
    }
    ~Linker() { consumeError(session.endSession()); }
};

LoadedObject::LoadedObject(StringRef object) : linker_(std::make_unique<Linker>()) {
    std::unique_ptr<MemoryBuffer> buffer = MemoryBuffer::getMemBufferCopy(object);
    if (orc::SymbolMap imports = resolveImports(*buffer, linker_->session); !imports.empty())
        throwIfFailed(linker_->library.define(orc::absoluteSymbols(std::move(imports))));
    throwIfFailed(linker_->layer.add(linker_->library, std::move(buffer)));
}

LoadedObject::~LoadedObject() = default;

void* LoadedObject::address(StringRef name) const {
    Expected<orc::ExecutorSymbolDef> symbol = linker_->session.lookup({&linker_->library}, name);
    if (!symbol)
        throw InternalError(linker_->problems + toString(symbol.takeError()));
    return symbol->getAddress().toPtr<void*>();
}

} // namespace kiln
