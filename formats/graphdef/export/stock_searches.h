// Rewrites of the searches and the extremes by segment, for what TensorFlow's kernels do otherwise.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_SEARCHES_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_SEARCHES_H_

#include "formats/graphdef/export/stock_ranks.h"

namespace ug::graphdef {

// TensorFlow's LowerBound and UpperBound take only matrices, and have no place for NaN.
Expr BoundOfMatrices(Rewriting& e);

// Its UnsortedSegmentMax and UnsortedSegmentMin pass over NaN, and start from a finite number.
Expr SegmentExtremeOfAnyFloats(Rewriting& e);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_SEARCHES_H_
