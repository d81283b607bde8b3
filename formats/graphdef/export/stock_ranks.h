// TensorFlow compiles some of its CPU kernels once for each rank, up to a limit. Past it, these
// rewrite an op to work one axis at a time, or on flattened operands. That needs the rank, so an op
// on a tensor of unknown rank stays as it is.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_RANKS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_RANKS_H_

#include "core/context/expr.h"

namespace ug::graphdef {

// What a rewrite of one op sees. It returns the op's last result, or an absent Expr if TensorFlow
// runs the op as it is.
class Rewriting : public Expansion {
 public:
  Rewriting(Context& stock, Context& parent, const Op& op, Inputs inputs, Outputs& outputs)
      : Expansion(stock, op, inputs, outputs), as_is_(parent) {}

  // What this emits is rewritten in turn, and what that emits is not.
  Emitter& as_is() { return as_is_; }
  // The op without its name and device.
  Op Unnamed() const { return Op(op().def()).CopyAttrs(op()); }
  // What is known of its first result.
  TensorSpec Result();

 private:
  Emitter as_is_;
};

Expr PadEachAxis(Rewriting& e);
Expr ReverseEachAxis(Rewriting& e);
Expr SliceEachAxis(Rewriting& e);
Expr ArgExtremeInThreeAxes(Rewriting& e);

// These tell for themselves whether the op is past its limit.
Expr FlatElementwise(Rewriting& e);
Expr BroadcastByTiling(Rewriting& e);
Expr StridedSliceOfEachAxis(Rewriting& e);
Expr UpdateByPositions(Rewriting& e);
Expr IndexRows(Rewriting& e);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_RANKS_H_
