#pragma once

#include "backends/cuda/codegen/compile.h"
#include "backends/cuda/cuda_devices.h"
#include "ir/intrinsics.h"
#include "runtime/devices.h"
#include "support/llvm_errors.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/Support/SourceMgr.h>

namespace kiln::cuda {

inline Device& cudaDevice(int index) {
    return openDevice("cuda:" + std::to_string(index));
}

inline constexpr uint32_t reads = RegionUse::Reads;
inline constexpr uint32_t writes = RegionUse::Writes;

/// An item function written in LLVM's assembly language.
class TestKernel {
public:
    /// `regions` holds the flags of each pointer parameter in turn.
    TestKernel(std::string text, unsigned rank, const std::vector<uint32_t>& regions) : text_(std::move(text)) {
        llvm::Function& item = itemFunction(parse());
        signature_.rank = rank;
        signature_.longIndex = item.getArg(0)->getType()->isIntegerTy(64);
        signature_.slotCount = item.arg_size() - rank;
        for (uint32_t slot = 0; slot < signature_.slotCount; slot++)
            if (item.getArg(rank + slot)->getType()->isPointerTy())
                signature_.regions.push_back({slot, regions.at(signature_.regions.size()), 1});
    }

    const Signature& signature() const { return signature_; }

    CompiledKernel compile(const Options& options = {}) {
        Dump dump("test");
        return compileKernel(parse(), signature_, options, 80, dump);
    }

    std::shared_ptr<Program> load(Device& device = cudaDevice(0)) {
        Dump dump("test");
        return device.load(device.compile(parse(), signature_, {}, dump), signature_);
    }

private:
    llvm::Module& parse() {
        llvm::SMDiagnostic problem;
        module_ = llvm::parseAssemblyString(text_, problem, *context_);
        if (!module_)
            throw InternalError(problem.getMessage().str() + ": " + problem.getLineContents().str());
        if (llvm::Function* check = module_->getFunction("kiln.check"))
            declareExit(*module_, check->getName(), check->getFunctionType());
        return *module_;
    }

    std::string text_;
    Signature signature_;
    std::unique_ptr<llvm::LLVMContext> context_ = makeContext();
    std::unique_ptr<llvm::Module> module_;
};

/// A launch's extents and its slots, added in order.
class Arguments {
public:
    explicit Arguments(int64_t x, int64_t y = 1, int64_t z = 1) : extent_{x, y, z} {}

    Arguments& number(uint64_t value) {
        slots_.push_back(value);
        return *this;
    }

    Arguments& region(const kiln_region& region) {
        regions_.push_back(region);
        return number(reinterpret_cast<uint64_t>(region.address));
    }

    template <typename Range>
    Arguments& array(Range&& items) {
        return region({std::data(items), std::span(items).size_bytes(), nullptr});
    }

    Launch launch() const {
        return {{extent_[0], extent_[1], extent_[2]}, slots_.data(), regions_.data(), nullptr, nullptr};
    }

    std::optional<Fault> run(Program& program) const {
        Fault fault;
        return program.run(launch(), fault) ? std::nullopt : std::optional(fault);
    }

private:
    std::array<int64_t, 3> extent_;
    std::vector<uint64_t> slots_;
    std::vector<kiln_region> regions_;
};

inline kiln_region regionOf(Buffer& buffer, uint64_t offset = 0) {
    return {static_cast<char*>(buffer.address()) + offset, buffer.size() - offset,
            reinterpret_cast<kiln_buffer*>(&buffer)};
}

/// `target[i] = source[i] + 1`, with both bounds checks.
inline TestKernel incrementKernel() {
    return {R"(
        declare void @kiln.check(i1, i32, ...)
        define void @kiln.item(i32 %i, ptr %source, i32 %sourceLength, ptr %target, i32 %targetLength) {
          %wide = zext i32 %i to i64
          %readable = icmp ult i32 %i, %sourceLength
          call void (i1, i32, ...) @kiln.check(i1 %readable, i32 0, i64 %wide)
          %from = getelementptr i32, ptr %source, i64 %wide
          %value = load i32, ptr %from
          %next = add i32 %value, 1
          %writable = icmp ult i32 %i, %targetLength
          call void (i1, i32, ...) @kiln.check(i1 %writable, i32 1, i64 -7, i64 %wide)
          %to = getelementptr i32, ptr %target, i64 %wide
          store i32 %next, ptr %to
          ret void
        })",
            1,
            {reads, writes}};
}

} // namespace kiln::cuda
