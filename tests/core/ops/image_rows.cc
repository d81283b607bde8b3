// Batch normalisation.

#include "tests/core/ops/positions.h"

namespace ug::test {
namespace {

void AddBatchNormRows(Rows& rows) {
  const auto pair = [](double a, double b) { return F64({2}, {a, b}); };
  // The channels hold (1, 3) and (0, 4), or in NCHW (1, 0) and (3, 4).
  const Array x = F64({1, 2, 1, 2}, {1, 0, 3, 4});
  const Array scale = pair(2, 3), offset = pair(10, 20), none = F64({0}, {});
  rows.Add("FusedBatchNormV3", {x, scale, offset, none, none}, {{"epsilon", 0}})
      .Gives(
          {F64(x.shape, {8, 17, 12, 23}), pair(2, 2), pair(2, 8), pair(2, 2), pair(1, 4), F64(0)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, pair(4, 8), pair(1, 2)},
           {{"epsilon", 0.75}, {"exponential_avg_factor", 0.25}, {"data_format", "NCHW"}})
      .Gives({F64(x.shape, {11, 9, 18.5, 21.5}), pair(3.125, 6.875), pair(0.875, 1.625)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, pair(1, 2), pair(3, 0)},
           {{"epsilon", 1}, {"is_training", false}})
      .Gives({F64(x.shape, {10, 14, 12, 26}), pair(1, 2), pair(3, 0)});
  rows.Add("FusedBatchNormV3", {x, scale, offset, none, none}, {{"is_training", false}})
      .Fails("mean is [0], but x has 2 channels");
}

}  // namespace

UG_OP_ROWS(rows) { AddBatchNormRows(rows); }

}  // namespace ug::test
