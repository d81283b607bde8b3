// Rewrites the factorisations where TensorFlow's take fewer operands or leave a choice open.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_LINALG_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_LINALG_H_

#include "formats/graphdef/export/stock_ranks.h"

namespace ug::graphdef {

// Its MatrixSolve does not broadcast.
bool BatchesMayDiffer(Rewriting& e);
// Its Lu takes square matrices only.
Expr LuOfSquare(Rewriting& e);
// Its vectors have any signs, and those that were not asked for any shape.
Expr OrientedEigenvectors(Rewriting& e);
Expr OrientedSingularVectors(Rewriting& e);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_LINALG_H_
