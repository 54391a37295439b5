#include "ir/item.h"

#include "support/error.h"

namespace kiln {

llvm::Function& itemFunction(llvm::Module& module) {
    llvm::Function* item = module.getFunction(itemName);
    if (!item)
        throw InternalError("the module has no item function");
    return *item;
}

} // namespace kiln
