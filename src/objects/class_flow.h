#pragma once

#include "objects/call_graph.h"
#include "objects/object_model.h"

#include <llvm/ADT/SparseBitVector.h>

#include <set>

namespace kiln::objects {

/// The classes that a reference may have, unless it is null.
struct ClassSet {
    std::set<int32_t> classes;
    /// Whether the object may have been there before the launch, which must then still look at its class.
    bool mayBeCaptured = false;
    /// False if it may also have a class that no dispatcher or class test knows.
    bool isComplete = true;

    void add(const ClassSet& other);
};

/// The object on which a dispatcher is called: its first argument that is a reference.
const llvm::Use& receiverOf(const llvm::CallInst& dispatch);

/// Finds which objects each value of the program may refer to, and which functions can run.
///
/// It is Andersen's analysis: it ignores the order of instructions, takes all objects of one New as one, and tells
/// fields apart but not the offsets within them. A dispatcher's case is followed once its class reaches the receiver.
class ClassFlow {
public:
    /// Gives the function that a dispatcher calls for a class, with all arguments but the first, or null.
    using Targets = llvm::function_ref<llvm::Function*(llvm::Function& dispatcher, int32_t objectClass)>;

    ClassFlow(llvm::Function& item, const ObjectModel& model, Targets targets);

    llvm::ArrayRef<llvm::Function*> functions() const { return functions_.getArrayRef(); }
    ClassSet classesOf(const llvm::Value& reference) const;

private:
    using Nodes = llvm::SparseBitVector<>;

    /// An object, or a cell: a field, the elements of an array, or an alloca.
    struct Node {
        ClassSet classes;
        Nodes contents;
    };

    Nodes valueOf(const llvm::Value* value) const;
    void include(Nodes& into, const Nodes& from);
    void flow(const llvm::Value& to, const Nodes& from);
    unsigned newNode(ClassSet classes = {}, const Nodes& contents = {});
    Nodes captured(int32_t field);
    Nodes cellsOf(const Nodes& objects, int32_t field);
    Nodes load(const llvm::Value* address);
    void store(const llvm::Value* address, const Nodes& value);
    void visit(llvm::Instruction& instruction, Targets targets);
    void visitMarker(llvm::CallInst& call);
    void visitDispatch(llvm::CallInst& call, Targets targets);
    void visitCall(llvm::CallInst& call, llvm::Function& callee, const llvm::Use* receiver = nullptr);

    const ObjectModel& model_;
    llvm::SetVector<llvm::Function*> functions_;
    std::vector<Node> nodes_;
    /// For a function, what it returns.
    llvm::DenseMap<const llvm::Value*, Nodes> values_;
    llvm::DenseMap<int32_t, unsigned> capturedObjects_;
    llvm::DenseMap<std::pair<unsigned, int32_t>, unsigned> cells_;
    /// The nodes of objects that were there before the launch. Any two may be the same object.
    Nodes preexisting_;
    bool changed_ = false;
};

} // namespace kiln::objects
