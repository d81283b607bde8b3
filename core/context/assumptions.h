// In a graph whose nodes have names, any tensor may be fed later, a constant too. Gradient rules
// and composites, however, build on the values and shapes that are known when they run. Such a
// graph therefore notes what they have relied on, and a feed that would change it is refused.

#ifndef UNIGRAD_CORE_CONTEXT_ASSUMPTIONS_H_
#define UNIGRAD_CORE_CONTEXT_ASSUMPTIONS_H_

#include <vector>

#include "core/context/context.h"

namespace ug {

// Tensors go by their numbers in the graph.
struct Assumptions {
  // The nodes for `results` were chosen by what was known of `premises`, and of all that those are
  // computed from: the shapes, and the elements of the tensors in `values_read`.
  struct Derivation {
    std::vector<int> results;
    std::vector<int> premises;
  };

  std::vector<Derivation> derivations;  // Oldest first.
  std::vector<int> values_read;
};

// A base of the tracing context.
class AssumptionKeeper {
 public:
  // Null if nothing in the graph can be fed.
  virtual Assumptions* assumptions() = 0;

 protected:
  ~AssumptionKeeper() = default;
};

// These do nothing unless the ops of `context` end up in a graph that keeps assumptions. They skip
// the tensors that are null or not of that graph.
void NoteValueRead(Context& context, const Tensor& tensor);
void NoteDerivation(Context& context, absl::Span<const TensorRef> results, Inputs premises);

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_ASSUMPTIONS_H_
