#include "tests/core/ops/rows.h"

namespace ug::test {

UG_OP_ROWS(rows) {
  const auto same = [](const Arrays& inputs) { return inputs; };
  for (const char* op : {"Identity", "StopGradient"}) {
    for (const Sizes& shape : kShapes) rows.Add(op, {Floats(shape)}).Reference(same);
    rows.Add(op, {Bools({2}, {1, 0})}).Reference(same);
    rows.Add(op, {F64(1), F64(2)}).Fails(op);
  }
  rows.Add("IdentityN", {Floats({2, 3})}).Reference(same);
  rows.Add("IdentityN", {Floats({5}), I64({2}, {-1, 7}), Floats({})}).Reference(same);
}

}  // namespace ug::test
