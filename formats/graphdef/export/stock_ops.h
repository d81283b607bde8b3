// Rewrites ops to those that TensorFlow has, in the forms that its CPU kernels accept.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_OPS_H_
#define UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_OPS_H_

#include <set>
#include <string>

#include "core/context/expr.h"

namespace ug::graphdef {

// What cannot be rewritten.
struct Losses {
  std::set<std::string> custom_ops;
  std::set<std::string> custom_gradients;
};

// A context that does so on the way to `parent`. It leaves the subgraphs of While and If alone, and
// the internal ops for which HasCounterpart holds.
Ref<Context> WithStockOps(Context& parent, Losses& losses);

// One step of it for a convolution or a pool: emits other ops and returns their result, or returns
// an absent Expr if TensorFlow runs the op as it is. What `e` emits is rewritten in turn, and what
// `as_is` emits is not.
Expr RewriteWindowOp(Expansion& e, Emitter& as_is);

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_EXPORT_STOCK_OPS_H_
