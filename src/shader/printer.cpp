#include "shader/printer.h"

#include "ir/source_lines.h"
#include "shader/expressions.h"
#include "shader/primitives.h"
#include "shader/structure.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace kiln::shader {
namespace {

/// Whether a use is in another block. That of a phi is on the edge from the block that it names.
bool outlivesItsBlock(const Instruction& instruction) {
    return isa<PHINode>(instruction) || instruction.isUsedOutsideOfBlock(instruction.getParent());
}

class Printer {
public:
    Printer(Function& function, const Target& target) : function_(function), values_(function, target) {}

    std::string parameters() {
        SmallVector<std::string> declared;
        for (llvm::Argument& parameter : function_.args())
            declared.push_back(
                formatv("{0} {1}", Expressions::typeName(parameter.getType()), values_.bare(&parameter)));
        return join(declared, ", ");
    }

    std::string body() {
        const bool hasResult = !function_.getReturnType()->isVoidTy();
        if (hasResult)
            variables_[Expressions::typeName(function_.getReturnType())].push_back("result");
        print(structure(function_));
        if (hasResult)
            line("return result;");
        std::string declarations;
        for (const auto& [type, names] : variables_)
            declarations += formatv("  {0} {1};\n", type, join(names, ", "));
        return declarations + text_;
    }

private:
    void line(const Twine& text) {
        text_.append(2 * depth_, ' ');
        text_ += (text + "\n").str();
    }

    void block(const Twine& head, ArrayRef<Statement> body, ArrayRef<Statement> otherwise = {}) {
        auto nested = [&](ArrayRef<Statement> statements) {
            depth_++;
            print(statements);
            depth_--;
        };
        line(head + " {");
        nested(body);
        if (!otherwise.empty()) {
            line("} else {");
            nested(otherwise);
        }
        line("}");
    }

    std::string flag(const BasicBlock* target) {
        auto [number, isNew] = flags_.try_emplace(target, flags_.size());
        std::string name = "go" + std::to_string(number->second);
        if (isNew)
            variables_["bool"].push_back(name);
        return name;
    }

    void print(ArrayRef<Statement> statements) {
        for (const Statement& statement : statements) {
            switch (statement.kind) {
            case Statement::Kind::Code: printCode(*statement.block); break;
            case Statement::Kind::Edge: printEdge(*statement.block, *statement.target); break;
            case Statement::Kind::Branch: printBranch(statement); break;
            case Statement::Kind::Loop: block("for (;;)", statement.body); break;
            case Statement::Kind::Break: line("break;"); break;
            case Statement::Kind::Clear: line(flag(statement.block) + " = false;"); break;
            case Statement::Kind::Set: line(flag(statement.block) + " = true;"); break;
            case Statement::Kind::IfSet: printGuarded(statement); break;
            }
        }
    }

    void printGuarded(const Statement& guarded) {
        const Statement& first = guarded.body.front();
        const bool onlyReturns = guarded.body.size() == 1 && first.kind == Statement::Kind::Code &&
                                 first.block->size() == 1 && succ_empty(first.block) &&
                                 function_.getReturnType()->isVoidTy();
        if (!onlyReturns)
            block("if (" + flag(guarded.block) + ")", guarded.body);
    }

    void printBranch(const Statement& branch) {
        const Value* condition = cast<BranchInst>(branch.block->getTerminator())->getCondition();
        if (!branch.body.empty())
            block("if (" + values_.bare(condition) + ")", branch.body, branch.otherwise);
        else if (!branch.otherwise.empty())
            block("if (!" + values_.operand(condition) + ")", branch.otherwise);
    }

    /// Also true of what stands in the text of an instruction that outlives the block.
    bool needsOuterVariable(const Instruction& instruction) const {
        return outlivesItsBlock(instruction) || any_of(instruction.users(), [&](const User* user) {
                   const auto& folded = *cast<Instruction>(user);
                   return values_.isFolded(folded) && needsOuterVariable(folded);
               });
    }

    void printCode(const BasicBlock& code) {
        for (const Instruction& instruction : code) {
            if (instruction.isTerminator()) {
                if (const auto* exit = dyn_cast<ReturnInst>(&instruction); exit && exit->getReturnValue())
                    line("result = " + values_.bare(exit->getReturnValue()) + ";");
                else if (!isa<ReturnInst, BranchInst, UnreachableInst>(instruction))
                    cannotLower(instruction);
            } else if (!values_.isFolded(instruction)) {
                printInstruction(instruction);
            }
        }
    }

    void printInstruction(const Instruction& instruction) {
        if (std::string comment = lineComment(instruction); !comment.empty() && comment != lastComment_)
            line(StringRef(lastComment_ = std::move(comment)).rtrim());
        if (instruction.use_empty() && !isa<PHINode>(instruction))
            return line(values_.compute(instruction) + ";");
        const bool isExact =
            isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction) && !instruction.hasAllowContract();
        const std::string type = std::string(isExact ? "precise " : "") + Expressions::typeName(instruction.getType());
        const std::string name = values_.bare(&instruction);
        const bool isOuter = needsOuterVariable(instruction);
        if (isOuter && values_.variableOf(&instruction) == &instruction)
            variables_[type].push_back(name);
        if (!isa<PHINode>(instruction))
            line((isOuter ? name : type + " " + name) + " = " + values_.compute(instruction) + ";");
    }

    bool readsAnyOf(const Value* value, const SmallPtrSetImpl<const Value*>& variables) const {
        const auto* instruction = dyn_cast<Instruction>(value);
        if (instruction && values_.isFolded(*instruction))
            return any_of(instruction->operand_values(),
                          [&](const Value* part) { return readsAnyOf(part, variables); });
        return variables.contains(values_.variableOf(value));
    }

    /// Phis take their values all at once, so those that depend on an earlier one are read first.
    void printEdge(const BasicBlock& from, const BasicBlock& to) {
        SmallVector<std::string> assignments;
        SmallPtrSet<const Value*, 8> assigned;
        for (const PHINode& phi : to.phis()) {
            const Value* value = phi.getIncomingValueForBlock(&from);
            if (isa<PoisonValue>(value) || values_.variableOf(value) == values_.variableOf(&phi))
                continue;
            std::string text = values_.bare(value);
            if (readsAnyOf(value, assigned)) {
                const std::string copy = "old" + std::to_string(copies_++);
                line(formatv("{0} {1} = {2};", Expressions::typeName(phi.getType()), copy, text));
                text = copy;
            }
            assignments.push_back(values_.bare(&phi) + " = " + text + ";");
            assigned.insert(values_.variableOf(&phi));
        }
        for (const std::string& assignment : assignments)
            line(assignment);
    }

    Function& function_;
    Expressions values_;
    /// Those that are declared at the top, by type.
    std::map<std::string, std::vector<std::string>> variables_;
    DenseMap<const BasicBlock*, unsigned> flags_;
    unsigned copies_ = 0;
    size_t depth_ = 1;
    std::string lastComment_;
    std::string text_;
};

void printCalleesOf(Function& caller, const Target& target, DenseSet<Function*>& printed, std::string& text) {
    for (Instruction& instruction : instructions(caller)) {
        auto* call = dyn_cast<CallInst>(&instruction);
        Function* callee = call ? call->getCalledFunction() : nullptr;
        if (!callee || callee->isDeclaration() || !printed.insert(callee).second)
            continue;
        printCalleesOf(*callee, target, printed, text);
        Printer printer(*callee, target);
        text += formatv("routine {0} {1}({2}) {{\n", Expressions::typeName(callee->getReturnType()), callee->getName(),
                        printer.parameters());
        text += printer.body() + "}\n\n";
    }
}

} // namespace

std::string printBody(Function& function, const Target& target) {
    return Printer(function, target).body();
}

std::string printCallees(Function& entry, const Target& target) {
    DenseSet<Function*> printed;
    std::string text;
    printCalleesOf(entry, target, printed, text);
    return text;
}

} // namespace kiln::shader
