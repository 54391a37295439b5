#pragma once

#include "device/memory.h"
#include "ir/item.h"
#include "ir/options.h"
#include "kiln/kiln.h"
#include "support/dump.h"

#include <memory>
#include <string>
#include <string_view>

namespace kiln {

using Launch = kiln_launch;
using Fault = kiln_fault;

/// A kernel's code, loaded on a device. Several threads may launch it at once.
class Program {
public:
    virtual ~Program() = default;

    /// Runs all items, makes their writes visible to the host, and returns false if `fault` was filled.
    /// The launch has one region for each of the signature's, in that order. Those of null arrays are empty.
    virtual bool run(const Launch& launch, Fault& fault) = 0;

    /// Has a driver compile now what it would compile when the launch is queued.
    virtual void prepare(const Launch& /*launch*/) {}
};

/// What a back end implements.
class Device {
public:
    virtual ~Device() = default;

    virtual const kiln_device_info& info() const = 0;

    /// Which memory it can share with graphics APIs.
    virtual kiln_sharing sharing() const { return {}; }

    /// All that compiled code depends on besides Kiln's build, the module and the options.
    virtual std::string target() const = 0;

    /// Turns the module of ir/item.h into code that can be cached. The module is used up.
    virtual std::string compile(llvm::Module& module, const Signature& signature, const Options& options,
                                Dump& dump) = 0;

    virtual std::shared_ptr<Program> load(std::string_view code, const Signature& signature) = 0;

    virtual MemorySystem& memory() = 0;
};

} // namespace kiln
