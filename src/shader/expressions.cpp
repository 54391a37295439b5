#include "shader/expressions.h"

#include "ir/features.h"
#include "shader/phi_variables.h"
#include "shader/primitives.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include <charconv>

using namespace llvm;

namespace kiln::shader {
namespace {

constexpr unsigned maxFoldedDepth = 4;

/// Floating-point results keep their variables, which is where both dialects are told not to contract them.
bool canFold(const Instruction& instruction) {
    if (instruction.use_empty() || instruction.mayReadOrWriteMemory() || isa<PHINode>(instruction) ||
        (instruction.getType()->isFloatingPointTy() && !isa<BitCastInst>(instruction)))
        return false;
    // These are mostly the words of a fault, which then cost nothing until a check fails.
    if (isa<CastInst>(instruction) && all_of(instruction.users(), IsaPred<PHINode>))
        return true;
    const auto* user = cast<Instruction>(instruction.user_back());
    // C would branch around an operand of `?:`.
    const bool isChosen = isa<SelectInst>(user) && user->getOperand(0) != &instruction;
    return instruction.hasOneUse() && user->getParent() == instruction.getParent() && !isa<PHINode>(user) && !isChosen;
}

const char* symbolOf(Instruction::BinaryOps opcode) {
    switch (opcode) {
    case Instruction::Add:
    case Instruction::FAdd: return "+";
    case Instruction::Sub:
    case Instruction::FSub: return "-";
    case Instruction::Mul:
    case Instruction::FMul: return "*";
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::FDiv: return "/";
    case Instruction::URem: return "%";
    case Instruction::Shl: return "<<";
    case Instruction::LShr:
    case Instruction::AShr: return ">>";
    case Instruction::And: return "&";
    case Instruction::Or: return "|";
    case Instruction::Xor: return "^";
    default: return nullptr;
    }
}

const char* symbolOf(CmpInst::Predicate predicate) {
    static const StringMap<const char*> symbols = {{"eq", "=="}, {"ne", "!="}, {"lt", "<"},
                                                   {"le", "<="}, {"gt", ">"},  {"ge", ">="}};
    return symbols.lookup(CmpInst::getPredicateName(predicate).take_back(2));
}

/// Whether the text is a name with at most one bracketed list behind it.
bool isPrimary(StringRef text) {
    text = text.drop_while([](char letter) { return isAlnum(letter) || letter == '_'; });
    int depth = 0;
    for (auto [position, letter] : enumerate(text)) {
        depth += (letter == '(') - (letter == ')');
        if (depth == 0)
            return position + 1 == text.size();
    }
    return true;
}

} // namespace

Expressions::Expressions(Function& function, const Target& target) : target_(target) {
    DenseMap<const Value*, unsigned> depths;
    for (Instruction& instruction : instructions(function)) {
        unsigned depth = 1;
        for (const Value* operand : instruction.operand_values())
            depth = std::max(depth, depths.lookup(operand) + 1);
        if (depth <= maxFoldedDepth && canFold(instruction)) {
            folded_.insert(&instruction);
            depths[&instruction] = depth;
        }
    }
    shared_ = sharePhiVariables(function, folded_);
}

const char* Expressions::typeName(const Type* type) {
    if (type->isIntegerTy())
        return type->isIntegerTy(1) ? "bool" : type->isIntegerTy(32) ? "u32" : "u64";
    return type->isPointerTy() ? "ptr" : type->isFloatTy() ? "f32" : type->isDoubleTy() ? "f64" : "void";
}

std::string Expressions::bare(const Value* value) {
    if (const auto* constant = dyn_cast<Constant>(value))
        return literal(*constant);
    if (folded_.contains(value))
        return compute(*cast<Instruction>(value));
    return "v" + std::to_string(numbers_.try_emplace(variableOf(value), numbers_.size()).first->second);
}

std::string Expressions::operand(const Value* value) {
    std::string text = bare(value);
    return isPrimary(text) || (isa<Constant>(value) && text[0] != '-') ? text : "(" + text + ")";
}

std::string Expressions::floatLiteral(const ConstantFP& constant) const {
    const APFloat& value = constant.getValueAPF();
    const bool isFloat = constant.getType()->isFloatTy();
    if ((!value.isNormal() && !value.isPosZero()) || (!isFloat && (target_.lacks & Doubles)))
        return formatv(isFloat ? "floatOfBits({0:x}u)" : "doubleOfBits({0:x}ul)",
                       value.bitcastToAPInt().getZExtValue());
    std::array<char, 32> digits = {};
    char* end = std::to_chars(digits.begin(), digits.end(), value.convertToDouble()).ptr;
    std::string text(digits.begin(), end);
    if (text.find_first_of(".e") == std::string::npos)
        text += ".0";
    return text + (isFloat ? "f" : target_.dialect == Dialect::Glsl ? "lf" : "");
}

std::string Expressions::literal(const Constant& constant) {
    if (isa<UndefValue>(constant))
        return literal(*Constant::getNullValue(constant.getType()));
    if (const auto* real = dyn_cast<ConstantFP>(&constant))
        return floatLiteral(*real);
    if (const auto* number = dyn_cast<ConstantInt>(&constant)) {
        const uint64_t value = number->getZExtValue();
        if (number->getBitWidth() == 1)
            return value ? "true" : "false";
        return (value > UINT16_MAX ? "0x" + utohexstr(value, true) : utostr(value)) +
               (number->getBitWidth() == 32 ? "u" : "ul");
    }
    if (constant.isNullValue())
        return "nullPointer";
    const auto* expression = dyn_cast<ConstantExpr>(&constant);
    if (!expression)
        cannotLower(constant);
    if (expression->getOpcode() == Instruction::IntToPtr)
        return "(nullPointer + " + operand(expression->getOperand(0)) + ")";
    const unique_value instruction(expression->getAsInstruction());
    return "(" + compute(*cast<Instruction>(instruction.get())) + ")";
}

std::string Expressions::asSigned(const Value* value) {
    return (value->getType()->isIntegerTy(32) ? "i32(" : "i64(") + bare(value) + ")";
}

std::string Expressions::arithmetic(const BinaryOperator& operation) {
    const Value* a = operation.getOperand(0);
    const Value* b = operation.getOperand(1);
    const Instruction::BinaryOps opcode = operation.getOpcode();
    const char* symbol = symbolOf(opcode);
    if (!symbol)
        cannotLower(operation);
    if (operation.getType()->isIntegerTy(1)) {
        if (opcode != Instruction::Xor)
            return formatv("{0}({1}, {2})", opcode == Instruction::And ? "both" : "either", bare(a), bare(b));
        return b == ConstantInt::getTrue(b->getType()) ? "!" + operand(a) : operand(a) + " != " + operand(b);
    }
    // What cannot overflow is signed in C, whose compilers then see the strides of indices.
    const bool cannotOverflow = target_.dialect == Dialect::OpenCl && operation.getType()->isIntegerTy(32) &&
                                (opcode == Instruction::Add || opcode == Instruction::Mul) &&
                                operation.hasNoSignedWrap();
    if (opcode == Instruction::SDiv || opcode == Instruction::AShr || cannotOverflow)
        return formatv("{0}({1} {2} {3})", typeName(a->getType()), asSigned(a), symbol, asSigned(b));
    return formatv("{0} {1} {2}", operand(a), symbol, operand(b));
}

std::string Expressions::compare(const CmpInst& comparison) {
    const Value* a = comparison.getOperand(0);
    const Value* b = comparison.getOperand(1);
    auto side = [&](const Value* value) {
        return comparison.isSigned()             ? asSigned(value)
               : value->getType()->isPointerTy() ? "u64(" + bare(value) + ")"
                                                 : operand(value);
    };
    const CmpInst::Predicate predicate = comparison.getPredicate();
    if (predicate == CmpInst::FCMP_UNO)
        return isa<Constant>(b) || a == b ? "isNaN(" + bare(a) + ")"
                                          : formatv("either(isNaN({0}), isNaN({1}))", bare(a), bare(b)).str();
    // Of C's tests, only != holds for NaN.
    const bool isNegated = CmpInst::isUnordered(predicate) && predicate != CmpInst::FCMP_UNE;
    const char* symbol = symbolOf(isNegated ? comparison.getInversePredicate() : predicate);
    if (!symbol || predicate == CmpInst::FCMP_ONE || predicate == CmpInst::FCMP_UEQ)
        cannotLower(comparison);
    const std::string test = formatv("{0} {1} {2}", side(a), symbol, side(b));
    return isNegated ? "!(" + test + ")" : test;
}

std::string Expressions::convert(const CastInst& conversion) {
    const Value* value = conversion.getOperand(0);
    Type* type = conversion.getType();
    const std::string name = typeName(type);
    if (type->isIntegerTy(1))
        return formatv("(u32({0}) & 1u) != 0u", bare(value));
    const bool isSigned = isa<SExtInst, SIToFPInst>(conversion);
    if (value->getType()->isIntegerTy(1)) {
        const Constant* truth = type->isIntegerTy() ? ConstantInt::getSigned(type, isSigned ? -1 : 1)
                                                    : ConstantFP::get(type, isSigned ? -1.0 : 1.0);
        return formatv("choose({0}, {1}, {2})", bare(value), bare(truth), bare(Constant::getNullValue(type)));
    }
    if (isa<BitCastInst>(conversion))
        return (type->isFloatTy()       ? "floatOfBits("
                : type->isDoubleTy()    ? "doubleOfBits("
                : type->isIntegerTy(32) ? "bitsOfFloat("
                                        : "bitsOfDouble(") +
               bare(value) + ")";
    if (isa<FPTruncInst>(conversion))
        return "narrowed(" + bare(value) + ")";
    if (isa<FPToSIInst>(conversion))
        return formatv("{0}(i{1}({2}))", name, type->getIntegerBitWidth(), bare(value));
    if (isa<PtrToIntInst>(conversion) && !type->isIntegerTy(64))
        return "u32(u64(" + bare(value) + "))";
    // A compiler can widen a signed index along with its loop.
    const bool isIndex = target_.dialect == Dialect::OpenCl && isa<ZExtInst>(conversion) && conversion.hasNonNeg();
    return name + "(" + (isSigned || isIndex ? asSigned(value) : bare(value)) + ")";
}

std::string Expressions::call(const CallInst& call) {
    if (const auto* primitive = dyn_cast<InlineAsm>(call.getCalledOperand())) {
        std::string text;
        for (StringRef rest = primitive->getAsmString(); !rest.empty();) {
            const auto [before, after] = rest.split('$');
            text += before;
            if (!after.empty()) {
                const Value* argument = call.getArgOperand(after[0] - '0');
                const bool isAlone = !before.empty() && StringRef("([").contains(before.back()) && after.size() > 1 &&
                                     StringRef(")],").contains(after[1]);
                text += isAlone ? bare(argument) : operand(argument);
            }
            rest = after.substr(1);
        }
        return text;
    }
    const Function* callee = call.getCalledFunction();
    if (!callee || callee->isDeclaration())
        cannotLower(call);
    SmallVector<std::string> arguments;
    for (const Value* argument : call.args())
        arguments.push_back(bare(argument));
    return callee->getName().str() + "(" + join(arguments, ", ") + ")";
}

std::string Expressions::compute(const Instruction& instruction) {
    if (const auto* operation = dyn_cast<BinaryOperator>(&instruction))
        return arithmetic(*operation);
    if (const auto* comparison = dyn_cast<CmpInst>(&instruction))
        return compare(*comparison);
    if (const auto* conversion = dyn_cast<CastInst>(&instruction))
        return convert(*conversion);
    if (const auto* invocation = dyn_cast<CallInst>(&instruction))
        return call(*invocation);
    auto at = [&](unsigned position) { return instruction.getOperand(position); };
    switch (instruction.getOpcode()) {
    case Instruction::Select: return formatv("choose({0}, {1}, {2})", bare(at(0)), bare(at(1)), bare(at(2)));
    case Instruction::GetElementPtr: return formatv("{0} + {1}", operand(at(0)), operand(at(1)));
    case Instruction::FNeg: return "-" + operand(at(0));
    case Instruction::Freeze: return bare(at(0));
    default: cannotLower(instruction);
    }
}

} // namespace kiln::shader
