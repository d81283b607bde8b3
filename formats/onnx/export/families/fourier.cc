// Fourier transforms. ONNX's DFT takes one axis, behind that of a batch and before that of the
// parts.

#include "formats/onnx/export/lowering.h"

namespace ug::onnx::writing {
namespace {

void Fourier(Lowering& l) {
  Values parts = l.item(0).leaves;
  const int rank = l.Rank(0), first = rank - l.op().def().core_ranks[0];
  if (l.refused()) return;
  const bool inverse = l.op().type().starts_with('I'), real = l.num_inputs() > 1;
  const Value zero = l.Int(0), two = l.Int(2);
  const Value lengths = real ? l.indices(1) : SizesOf(parts[0], first);
  const Value sizes = Joined({l.Int(1), SizesOf(parts[0], 0, first), lengths, two});
  const Value length = Entry(lengths, -1), frequencies = length / 2 + 1;
  for (Value& part : parts) part = Unsqueeze(part, {0, rank + 1});
  Value x = Concatenate(parts, -1);
  if (real) x = Fitted(x, sizes);
  if (real && inverse) {
    // A frequency stands also for its mirror image, unless it is its own.
    const Value twice = Iota(length) * 2,
                inner = Convert((twice > 0.0) & (twice < length), x.dtype);
    const Value kept = Unsqueeze(twice <= length, {1});
    x = Select(kept, x * Unsqueeze(inner + 1, {1}), 0.0);
  }
  for (int axis = first; axis < rank; ++axis) {
    x = Emit("DFT", {x}, {{"axis", axis + 1}, {"inverse", int64_t{inverse}}});
  }
  x = Gather(x, zero);
  if (real && !inverse) x = SliceAlong(x, rank - 1, zero, frequencies);
  Item result = Gather(x, zero, -1);
  if (!real || !inverse) result.leaves.push_back(Gather(x, l.Int(1), -1));
  l.Output(result);
}

}  // namespace

void AddFourierRules(RuleTable& rules) {
  for (const char* kind : {"FFT", "IFFT", "RFFT", "IRFFT"}) {
    for (const char* axes : {"", "2D", "3D"}) rules.AddWhole(Message(kind, axes), Fourier);
  }
}

}  // namespace ug::onnx::writing
