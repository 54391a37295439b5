#include "ptx/parse_body.h"

#include "instructions/instruction_set.h"
#include "ptx/rank_instructions.h"

#include <set>

namespace kiln::simulator {
namespace {

class BodyParser {
public:
    BodyParser(ModuleState& module, Function& function)
        : module_(module), lexer_(module.lexer), function_(function), builder_(module.program, function) {}

    void parse() {
        lexer_.expect("{");
        parseBlock();
        // Lanes may run off the end, and a label may stand there.
        Statement end(builder_, "ret", lexer_.line());
        decode(end);
        if (!unresolved_.empty())
            rejectPtx("unknown label ", unresolved_.front().label);
        rankInstructions(function_.code);
    }

private:
    using Labels = std::unordered_map<std::string_view, std::uint32_t>;

    struct Reference {
        std::size_t instruction;
        std::size_t target;
        std::string_view label;
    };

    void parseBlock() {
        module_.scopes.open();
        Labels labels;
        const std::size_t outerReferences = unresolved_.size();
        while (!lexer_.accept("}"))
            parseItem(labels);
        resolve(labels, outerReferences);
        module_.scopes.close();
    }

    void resolve(const Labels& labels, std::size_t firstReference) {
        std::size_t kept = firstReference;
        for (const Reference& reference : std::span(unresolved_).subspan(firstReference)) {
            if (const auto found = labels.find(reference.label); found != labels.end())
                function_.code[reference.instruction].targets[reference.target] = found->second;
            else
                unresolved_[kept++] = reference;
        }
        unresolved_.resize(kept);
    }

    void parseItem(Labels& labels) {
        const std::string_view word = lexer_.take();
        if (word == "{")
            parseBlock();
        else if (word == ".reg")
            parseRegisters();
        else if (word == ".local" || word == ".param")
            parseFrameVariable();
        else if (word == ".shared")
            module_.declareShared();
        else if (word == ".loc")
            lexer_.skipLine();
        else if (word == ".pragma")
            skipStatement();
        else if (lexer_.accept(":"))
            parseLabel(word, labels);
        else
            parseInstruction(word);
    }

    void skipStatement() {
        while (lexer_.take() != ";") {
        }
    }

    void parseRegisters() {
        const Declaration declaration = Declaration::parse(lexer_);
        if (declaration.size != declaration.type.size)
            rejectPtx("vector registers are not supported");
        for (std::string_view name = declaration.name;; name = lexer_.take()) {
            Symbol symbol{.value = function_.registerCount, .size = 1, .registerSize = declaration.type.size};
            if (lexer_.accept("<")) {
                symbol.kind = Symbol::Kind::RegisterRange;
                symbol.size = lexer_.takeInteger();
                lexer_.expect(">");
            }
            function_.registerCount += static_cast<std::uint32_t>(symbol.size);
            module_.scopes.define(name, symbol);
            if (!lexer_.accept(","))
                break;
        }
        lexer_.expect(";");
    }

    void parseFrameVariable() {
        const Declaration declaration = Declaration::parse(lexer_);
        lexer_.expect(";");
        const Slot slot = declaration.placeIn(function_.frameBytes);
        module_.scopes.define(declaration.name, {Symbol::Kind::Variable, Space::Local, slot.offset, slot.size});
    }

    void parseLabel(std::string_view name, Labels& labels) {
        if (lexer_.accept(".branchtargets")) {
            while (!lexer_.accept(";")) {
                branchTables_[name].push_back(lexer_.take());
                lexer_.accept(",");
            }
        } else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets")) {
            skipStatement();
        } else if (!labels.emplace(name, function_.code.size()).second) {
            rejectPtx(name, " is defined twice");
        }
    }

    void parseInstruction(std::string_view word) {
        auto guard = Instruction::Guard::None;
        Argument predicate;
        if (word == "@") {
            guard = lexer_.accept("!") ? Instruction::Guard::IfFalse : Instruction::Guard::IfTrue;
            predicate = parseArgument();
            word = lexer_.take();
        }
        Statement statement(builder_, word, lexer_.line());
        if (guard != Instruction::Guard::None)
            statement.setGuard(guard, predicate);
        statement.arguments = parseArguments(";");
        decode(statement);
        if (statement.opcode() == "bra" || statement.opcode() == "brx")
            referToLabels(statement.arguments.back().name);
    }

    void referToLabels(std::string_view name) {
        const auto table = branchTables_.find(name);
        std::vector<std::uint32_t>& targets = function_.code.back().targets;
        for (const std::string_view label : table != branchTables_.end() ? table->second : std::vector{name}) {
            unresolved_.push_back({function_.code.size() - 1, targets.size(), label});
            targets.push_back(0);
        }
    }

    std::vector<Argument> parseArguments(std::string_view end) {
        std::vector<Argument> arguments;
        while (!lexer_.accept(end)) {
            if (!arguments.empty())
                lexer_.expect(",");
            arguments.push_back(parseArgument());
            if (lexer_.accept("|"))
                arguments.back() = Argument::list(Argument::Kind::Pair, {arguments.back(), parseArgument()});
        }
        return arguments;
    }

    Argument parseArgument() {
        if (lexer_.accept("{"))
            return Argument::list(Argument::Kind::List, parseArguments("}"));
        if (lexer_.accept("("))
            return Argument::list(Argument::Kind::List, parseArguments(")"));
        if (lexer_.accept("["))
            return Argument::list(Argument::Kind::Memory, parseArguments("]"));
        if (lexer_.accept("!"))
            return Argument::list(Argument::Kind::Negated, {parseArgument()});

        Argument argument;
        if (lexer_.atLiteral()) {
            argument.kind = Argument::Kind::Literal;
            argument.literal = lexer_.takeLiteral();
            return argument;
        }
        argument.name = lexer_.take();
        if (const std::optional<Symbol> symbol = module_.scopes.find(argument.name)) {
            argument.kind = Argument::Kind::Symbol;
            argument.symbol = *symbol;
            if (symbol->space == Space::Shared && sharedVariables_.insert(symbol->value).second)
                function_.sharedBytes += static_cast<std::uint32_t>(symbol->size);
        }
        if (lexer_.accept("+") || lexer_.peek() == "-")
            argument.offset = static_cast<std::int64_t>(lexer_.takeInteger());
        return argument;
    }

    ModuleState& module_;
    Lexer& lexer_;
    Function& function_;
    FunctionBuilder builder_;
    std::vector<Reference> unresolved_;
    std::unordered_map<std::string_view, std::vector<std::string_view>> branchTables_;
    std::set<std::uint64_t> sharedVariables_;
};

} // namespace

void parseBody(ModuleState& module, Function& function) {
    BodyParser(module, function).parse();
}

} // namespace kiln::simulator
