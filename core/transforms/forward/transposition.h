// The transpose of a linear map that is given as code. The gradient of u -> J'u with the seed v is
// Jv, whatever u is, so a tape follows one run on zeros. In a trace nothing reads that run.

#ifndef UNIGRAD_CORE_TRANSFORMS_FORWARD_TRANSPOSITION_H_
#define UNIGRAD_CORE_TRANSFORMS_FORWARD_TRANSPOSITION_H_

#include <vector>

#include "core/graph/trace.h"
#include "core/transforms/reverse/tape.h"

namespace ug {

class Transposition {
 public:
  // Only `with_reach` do the results say which of their zeros are exact.
  explicit Transposition(bool with_reach = false) : with_reach_(with_reach) {}
  Transposition(const Transposition&) = delete;
  Transposition& operator=(const Transposition&) = delete;
  ~Transposition();

  // `map` takes tensors like `likes`, and may return a null for zeros.
  Status Record(Context& context, Body map, Inputs likes);

  // From a vector for each output of the map to one for each input. Either may be absent.
  Status Apply(Context& into, absl::Span<const Cotangent> vectors, std::vector<Cotangent>& results);

  // The same for vectors whose zeros are exact.
  Status Apply(Context& into, Inputs vectors, Outputs& results);

  // Whether the map may have an infinite slope.
  bool steep() const { return tape_->HasSteepOp(); }

 private:
  const bool with_reach_;
  Ref<Tape> tape_;
  Outputs inputs_;
  Outputs outputs_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TRANSFORMS_FORWARD_TRANSPOSITION_H_
