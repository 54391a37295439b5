#include "gpu/fault_indices.h"

#include "ir/accesses.h"

using namespace llvm;

namespace kiln {

void appendIndicesToChecks(Function& item, unsigned rank) {
    for (CheckCall* check : checksOf(item)) {
        IRBuilder<> builder(check);
        SmallVector<Value*> words(check->words());
        for (unsigned axis = 0; axis < rank; axis++)
            words.push_back(builder.CreateZExt(item.getArg(axis), builder.getInt64Ty()));
        CheckCall::create(builder, check->ok(), check->site(), words);
        check->eraseFromParent();
    }
}

} // namespace kiln
