// The reference workloads, written against the public header. peers.py has the same losses.

#ifndef UNIGRAD_BENCHMARKS_WORKLOADS_H_
#define UNIGRAD_BENCHMARKS_WORKLOADS_H_

#include <string>
#include <vector>

#include "tests/harness/model.h"

namespace ug::bench {

struct Input {
  enum class Kind {
    kNormal,    // Standard normal.
    kWeight,    // Normal, with the variance 1 / fan-in.
    kLabel,     // int64 in [0, 10).
    kConstant,  // `value` everywhere.
  };

  Kind kind;
  harness::Sizes shape;
  double value = 0;
};

struct Workload {
  std::string name;
  std::vector<Input> parameters;  // A call returns the loss and its gradient for each of these.
  std::vector<Input> data;
  double flops;         // Of the matrix products and convolutions in one call.
  harness::Model loss;  // Takes the parameters, then the data.
};

std::vector<Workload> Workloads();

// The parameters and then the data, the same each time, with floats of `dtype`.
harness::Tensors NewInputs(UG_Context* scope, const Workload& workload, UG_DataType dtype,
                           UG_Status* s);

// Copies on the first device of the PJRT plug-in.
harness::Tensors OnDevice(UG_Context* scope, harness::Tensors tensors, UG_Status* s);

// Returns the loss, and then its gradient for each of the first `count` inputs.
harness::Model WithGradients(harness::Model loss, int count);

}  // namespace ug::bench

#endif  // UNIGRAD_BENCHMARKS_WORKLOADS_H_
