#pragma once

#include "shader/dialect.h"

/// Lowers the calls of ir/tile.h to GL_KHR_cooperative_matrix.
///
/// A subgroup of S lanes holds S rows of the tile, as an array of the device's matrices in row-major order. Which
/// elements of a matrix a lane has is the driver's secret, so each first loads a matrix whose elements are their
/// places.
namespace kiln::shader {

/// Answers AreOffered, which is true only if the item has a product that the device can do in groups of this shape.
bool offerMatrices(llvm::Function& item, const GroupShape& group, const Target& target);

/// Lowers the entry's other calls but MultiplyAdd, and adds a constant table.
bool lowerTileElements(llvm::Function& entry, const GroupShape& group, const Target& target);

/// Lowers MultiplyAdd, while `arrays` still knows where its pointers lead.
void lowerTileProducts(llvm::Function& entry, Arrays& arrays, const GroupShape& group, const Target& target);

/// The variables that these use, which belong in the entry.
std::string declareTile(const Target& target);

} // namespace kiln::shader
