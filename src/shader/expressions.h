#pragma once

#include "shader/target.h"

#include <llvm/IR/Instructions.h>

namespace kiln::shader {

/// The text of one function's values. It is the same in all dialects, whose preludes define the names in it. Integers
/// are unsigned, and are cast for the operations that read a sign.
class Expressions {
public:
    Expressions(llvm::Function& function, const Target& target);

    static const char* typeName(const llvm::Type* type);

    /// Whether the instruction's text stands where it is used, so that it needs no variable.
    bool isFolded(const llvm::Instruction& instruction) const { return folded_.contains(&instruction); }

    /// The value that names the variable in which this one is kept: itself, unless phis share one.
    const llvm::Value* variableOf(const llvm::Value* value) const { return shared_.lookup_or(value, value); }

    /// A variable, a literal, or an expression that needs no brackets as an operand.
    std::string operand(const llvm::Value* value);

    /// The same, for a place that needs no brackets around anything.
    std::string bare(const llvm::Value* value);

    /// What the instruction computes.
    std::string compute(const llvm::Instruction& instruction);

private:
    std::string literal(const llvm::Constant& constant);
    std::string floatLiteral(const llvm::ConstantFP& constant) const;
    std::string asSigned(const llvm::Value* value);
    std::string arithmetic(const llvm::BinaryOperator& operation);
    std::string compare(const llvm::CmpInst& comparison);
    std::string convert(const llvm::CastInst& conversion);
    std::string call(const llvm::CallInst& call);

    const Target& target_;
    llvm::DenseSet<const llvm::Value*> folded_;
    llvm::DenseMap<const llvm::Value*, const llvm::Value*> shared_;
    llvm::DenseMap<const llvm::Value*, unsigned> numbers_;
};

} // namespace kiln::shader
