#include "core/autodiff/missing_gradient.h"

#include "core/graph/unsupported.h"

namespace ug {

// A mark is a node that cannot run, and that no file has named.
Status MarkMissingGradient(Backward& b, const Status& error) {
  std::vector<Expr> operands(1);
  for (int k = 0; k < b.num_outputs(); ++k) {
    if (b.upstream(k)) operands.push_back(b.upstream(k));
  }
  for (int i = 0; i < b.num_inputs(); ++i) {
    if (!b.wants(i)) continue;
    operands[0] = b.input(i);
    Unsupported mark{b.op().type(), "", error, {b.input(i).spec()}};
    b.Add(i, Apply<"_Unsupported">(operands, {{"node", Share(std::move(mark))}}));
  }
  return b.status();
}

Status MissingGradientOf(const Op& op) {
  if (!op.Is("_Unsupported") || !UnsupportedOf(op).name.empty()) return OkStatus();
  return UnsupportedOf(op).reason;
}

}  // namespace ug
