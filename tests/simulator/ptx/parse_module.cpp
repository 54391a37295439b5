#include "ptx/parse_module.h"

#include "ptx/declaration.h"
#include "ptx/parse_body.h"

#include <algorithm>
#include <charconv>
#include <cstring>

namespace kiln::simulator {
namespace {

constexpr std::uint32_t constantBankSize = 64 << 10;
constexpr std::uint32_t staticSharedLimit = 48 << 10;
constexpr std::uint32_t parameterLimit = 32764;

class ModuleParser {
public:
    ModuleParser(ModuleState& state, Memory& memory, int device)
        : state_(state), lexer_(state.lexer), program_(state.program), memory_(memory), device_(device) {}

    void parse() {
        parseHeader();
        while (!lexer_.peek().empty())
            parseDirective();
        for (const Function& function : program_.functions)
            if (function.code.empty())
                rejectPtx("unresolved function ", function.name);
    }

private:
    void parseHeader() {
        lexer_.expect(".version");
        lexer_.takeLiteral();
        lexer_.expect(".target");
        const std::string_view target = lexer_.take();
        if (!target.starts_with("sm_"))
            rejectPtx("unknown target ", target);
        std::from_chars(target.begin() + 3, target.end(), program_.architecture);
        lexer_.skipLine();
        lexer_.expect(".address_size");
        lexer_.expect("64");
    }

    void parseDirective() {
        const std::string_view directive = lexer_.take();
        if (directive == ".entry" || directive == ".func")
            parseFunction(directive == ".entry");
        else if (directive == ".global" || directive == ".const")
            parseVariable(directive == ".global" ? Space::Global : Space::Constant);
        else if (directive == ".shared")
            state_.declareShared();
        else if (directive == ".file" || directive == ".pragma")
            lexer_.skipLine();
        else if (directive == ".section")
            while (lexer_.take() != "}") {
            }
        else if (directive == ".extern" && (lexer_.peek() == ".global" || lexer_.peek() == ".const"))
            rejectPtx("unresolved external variable");
        else if (directive != ".visible" && directive != ".weak" && directive != ".extern" && directive != ".common")
            rejectPtx("unknown directive ", directive);
    }

    void parseVariable(Space space) {
        Declaration declaration = Declaration::parse(lexer_);
        std::vector<std::byte> contents;
        if (lexer_.accept("="))
            parseInitializer(declaration.type, contents);
        lexer_.expect(";");
        if (declaration.size == 0)
            declaration.size = std::max<std::size_t>(contents.size(), 1);
        if (contents.size() > declaration.size)
            rejectPtx(declaration.name, " has too many initial values");

        const std::uint64_t addressInSpace =
            space == Space::Constant ? placeConstant(declaration)
                                     : memory_.allocate(Allocation::Kind::Variable, device_, declaration.size).address;
        const std::uint64_t address = toGeneric(space, addressInSpace);
        program_.variables.emplace(declaration.name, DeviceRange{address, declaration.size});
        state_.scopes.define(declaration.name, {Symbol::Kind::Variable, space, addressInSpace, declaration.size});

        Allocation& allocation = memory_.access(address, declaration.size);
        allocation.fill(address, declaration.size, std::array{std::byte{0}});
        std::ranges::copy(contents, allocation.bytes(address, contents.size()));
    }

    std::uint64_t placeConstant(const Declaration& declaration) {
        DeviceRange& bank = program_.constantBank;
        if (bank.address == 0)
            bank.address = memory_.allocate(Allocation::Kind::ConstantBank, device_, constantBankSize).address;
        auto used = static_cast<std::uint32_t>(bank.size);
        const Slot slot = declaration.placeIn(used);
        if (used > constantBankSize)
            rejectPtx("the module has more than ", constantBankSize, " bytes of constant memory");
        bank.size = used;
        return slot.offset;
    }

    [[nodiscard]] std::uint64_t toGeneric(Space space, std::uint64_t address) const {
        return space == Space::Constant ? program_.constantBank.address + address : address;
    }

    void parseInitializer(Type type, std::vector<std::byte>& contents) {
        if (lexer_.accept("{")) {
            while (!lexer_.accept("}")) {
                parseInitializer(type, contents);
                lexer_.accept(",");
            }
            return;
        }
        const std::uint64_t value = parseInitialValue(type);
        const auto bytes = std::as_bytes(std::span(&value, 1)).first(type.size);
        contents.insert(contents.end(), bytes.begin(), bytes.end());
    }

    std::uint64_t parseInitialValue(Type type) {
        if (!lexer_.atLiteral())
            return parseInitialAddress();
        const Literal literal = lexer_.takeLiteral();
        if (!lexer_.accept("("))
            return type.isFloat() && type.size >= sizeof(float) ? literal.asFloat(type.size) : literal.bits;
        // A mask picks one byte of an address, as in 0xFF00(generic(table)).
        const std::uint64_t address = parseInitialAddress();
        lexer_.expect(")");
        return literal.bits == 0 ? 0 : (address & literal.bits) >> std::countr_zero(literal.bits);
    }

    std::uint64_t parseInitialAddress() {
        const bool isGeneric = lexer_.accept("generic") && lexer_.accept("(");
        const std::string_view name = lexer_.take();
        const std::optional<Symbol> symbol = state_.scopes.find(name);
        if (!symbol)
            rejectPtx("unknown symbol ", name);
        if (isGeneric)
            lexer_.expect(")");
        const std::uint64_t offset = lexer_.accept("+") ? lexer_.takeInteger() : 0;
        return (isGeneric ? toGeneric(symbol->space, symbol->value) : symbol->value) + offset;
    }

    std::vector<Declaration> parseParameterList() {
        std::vector<Declaration> parameters;
        if (lexer_.accept("("))
            while (!lexer_.accept(")")) {
                lexer_.expect(".param");
                parameters.push_back(Declaration::parse(lexer_));
                lexer_.accept(",");
            }
        return parameters;
    }

    Function& declareFunction(std::string_view name) {
        if (const std::optional<Symbol> known = state_.scopes.find(name);
            known && known->kind == Symbol::Kind::Function)
            return program_.functions[known->value - functionWindow];
        state_.scopes.define(name,
                             {Symbol::Kind::Function, Space::Generic, functionWindow + program_.functions.size()});
        Function& function = program_.functions.emplace_back();
        function.name = name;
        return function;
    }

    void parseFunction(bool isKernel) {
        const std::vector<Declaration> results = parseParameterList();
        Function& function = declareFunction(lexer_.take());
        function.isKernel = isKernel;
        const std::vector<Declaration> parameters = parseParameterList();
        while (lexer_.peek().starts_with('.'))
            parseTuningDirective(function);
        if (lexer_.accept(";"))
            return;
        if (!function.code.empty())
            rejectPtx(function.name, " is defined twice");

        state_.scopes.open();
        function.results = defineParameters(function, results);
        function.parameters = defineParameters(function, parameters);
        parseBody(state_, function);
        state_.scopes.close();

        if (function.parameterBytes > parameterLimit)
            rejectPtx(function.name, " has more than ", parameterLimit, " bytes of parameters");
        if (function.sharedBytes > staticSharedLimit)
            rejectPtx(function.name, " has more than ", staticSharedLimit, " bytes of static shared memory");
    }

    std::vector<Slot> defineParameters(Function& function, const std::vector<Declaration>& declarations) {
        std::vector<Slot> slots;
        for (const Declaration& declaration : declarations) {
            const Slot slot = declaration.placeIn(function.isKernel ? function.parameterBytes : function.frameBytes);
            const Space space = function.isKernel ? Space::Parameter : Space::Local;
            state_.scopes.define(declaration.name, {Symbol::Kind::Variable, space, slot.offset, slot.size});
            slots.push_back(slot);
        }
        return slots;
    }

    void parseTuningDirective(Function& function) {
        const std::string_view directive = lexer_.take();
        if (directive == ".maxntid") {
            function.maxThreads = std::min(function.maxThreads, static_cast<std::uint32_t>(parseExtent().volume()));
        } else if (directive == ".reqntid") {
            function.requiredBlock = parseExtent();
            function.maxThreads = static_cast<std::uint32_t>(function.requiredBlock.volume());
        } else if (directive == ".minnctapersm" || directive == ".maxnreg") {
            lexer_.takeInteger();
        } else if (directive != ".noreturn") {
            rejectPtx("unknown directive ", directive);
        }
    }

    Extent parseExtent() {
        Extent extent;
        for (std::uint32_t* axis : {&extent.x, &extent.y, &extent.z}) {
            *axis = static_cast<std::uint32_t>(lexer_.takeInteger());
            if (!lexer_.accept(","))
                break;
        }
        return extent;
    }

    ModuleState& state_;
    Lexer& lexer_;
    Program& program_;
    Memory& memory_;
    int device_;
};

} // namespace

std::unique_ptr<Program> parseModule(std::string_view text, Memory& memory, int device) {
    auto program = std::make_unique<Program>();
    ModuleState state{Lexer(text), *program, {}};
    try {
        ModuleParser(state, memory, device).parse();
    } catch (const Failure& failure) {
        releaseVariables(*program, memory);
        throw Failure(failure.kind, failure.code, concatenate("PTX line ", state.lexer.line(), ": ", failure.what()));
    }
    return program;
}

void releaseVariables(const Program& program, Memory& memory) {
    for (const auto& [name, range] : program.variables)
        memory.release(range.address);
    memory.release(program.constantBank.address);
}

} // namespace kiln::simulator
