// Cross and Kronecker products, and the convolution of vectors.

#include "tests/core/ops/rows.h"

namespace ug::test {

UG_OP_ROWS(rows) {
  const Array a = F64({3}, {1, 2, 3}), two = F64({2, 3}, {4, 5, 6, 0, -1, 0.5});
  rows.Add("Cross", {a, F64({3}, {4, 5, 6})}).Gives(F64({3}, {-3, 6, -3}));
  rows.Add("Cross", {a, two}).Gives(F64({2, 3}, {-3, 6, -3, 4, -0.5, -1}));
  rows.Add("Cross", {I32({3}, {1, 0, 0}), I32({3}, {0, 2, 0})}).Gives(I32({3}, {0, 0, 2}));
  rows.Add("Cross", {Floats({0, 3}), a}).Gives(F64({0, 3}, {}));
  rows.Add("Cross", {a, Floats({3, 1})}).Fails("last size of b must be 3");
  rows.Add("Cross", {two, Floats({3, 3})}).Fails("[3,3]");

  const Array pair = F64({2}, {1, -2});
  rows.Add("Kron", {pair, a}).Gives(F64({6}, {1, 2, 3, -2, -4, -6}));
  rows.Add("Kron", {pair, F64({2, 2}, {1, 2, 3, 4})})
      .Gives(F64({2, 4}, {1, 2, -2, -4, 3, 4, -6, -8}));
  rows.Add("Kron", {F64({2, 1}, {1, 2}), pair}).Gives(F64({2, 2}, {1, -2, 2, -4}));
  rows.Add("Kron", {I32(3), I32(4)}).Gives(I32(12));
  rows.Add("Kron", {Floats({2, 0}), two}).Gives(F64({4, 0}, {}));

  const Array longer = F64({5}, {1, 2, 3, 4, 5}), shorter = F64({4}, {1, 0, -1, 2});
  const std::pair<const char*, Array> modes[] = {{"full", F64({8}, {1, 2, 2, 4, 6, 2, 3, 10})},
                                                 {"same", F64({5}, {2, 2, 4, 6, 2})},
                                                 {"valid", F64({2}, {4, 6})}};
  for (const auto& [mode, result] : modes) {
    rows.Add("Convolve", {longer, shorter}, {{"mode", mode}}).Gives(result);
    rows.Add("Convolve", {shorter, longer}, {{"mode", mode}}).Gives(result);
  }
  rows.Add("Convolve", {a, two}).Fails("must be vectors");
  rows.Add("Convolve", {a, Floats({0})}).Fails("with elements");
}

}  // namespace ug::test
