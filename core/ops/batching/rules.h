// The batching rules that records name, each for the ops that treat their axes alike. Most ops need
// none: see core/transforms/batching/batcher.h.

#ifndef UNIGRAD_CORE_OPS_BATCHING_RULES_H_
#define UNIGRAD_CORE_OPS_BATCHING_RULES_H_

#include "core/context/op.h"

namespace ug {

// axes.cc: ops that work along axes, or move elements in a fixed pattern.

// Input `axes` names axes of the op's other data. A negative position counts from the end.
void BatchAlong(Batching& b, int axes);
template <int kAxes>
void BatchAlongInput(Batching& b) {
  BatchAlong(b, kAxes);
}
// The attribute "axis" names one.
void BatchAlongAttribute(Batching& b);
// The outputs follow from the shapes of the inputs alone.
void BatchByShape(Batching& b);
// Output k is input k, after a check or with a mark.
void BatchPassingOn(Batching& b);
void BatchReshape(Batching& b);
void BatchBroadcast(Batching& b);
void BatchTranspose(Batching& b);
void BatchTile(Batching& b);
void BatchPad(Batching& b);
void BatchOneHot(Batching& b);

// indexed.cc: ops that read or write where other tensors point.

void BatchSlice(Batching& b);
void BatchStridedSlice(Batching& b);  // And its update.
void BatchBlockUpdate(Batching& b);
void BatchGather(Batching& b);
void BatchGatherNd(Batching& b);
void BatchScatterNd(Batching& b);
// The inputs are a tensor, index vectors and updates.
void BatchScatterInto(Batching& b);
// The inputs are data, segment ids and the number of segments.
void BatchSegments(Batching& b);

// products.cc

void BatchMatrixProduct(Batching& b, bool transpose_a, bool transpose_b);
// The inputs are square matrices and right-hand sides, whose stacks broadcast.
void BatchSolve(Batching& b);
void BatchConvolution(Batching& b);
// The first axis of every input and output is a batch already.
void BatchIntoFirstAxis(Batching& b);
void BatchAveragePool(Batching& b);

// lists.cc

// Any op that takes a list, but for the one that stacks it.
void BatchListOp(Batching& b);
void BatchListStack(Batching& b);
void BatchListFromTensor(Batching& b);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_BATCHING_RULES_H_
