// Writes graphs into one program, node by node.
//
// StableHLO has no errors: it clamps an index, and divides by zero. So a program threads an int64,
// its *state*, through its checks. While that is positive it is the fuel, the number of trips that
// open-ended loops may still make. It is 0 when the fuel has run out, and -1 - k once check k has
// failed. Every loop that does not simply count then ends.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_WRITER_H_
#define UNIGRAD_BACKENDS_STABLEHLO_WRITER_H_

#include <map>
#include <tuple>

#include "backends/stablehlo/item.h"
#include "core/graph/graph.h"

namespace ug::hlo {

// For the loop with each body: how many trips its lists have room for, where the run decides.
using TripGuesses = std::map<const Graph*, int64_t>;

struct Options {
  // Whether it is known to run on one.
  bool gpu = false;
  // Lets a GPU round the operands of float32 products to 10 bits.
  bool tensor_float_32 = false;
  // For a program that no runtime of ours will run. It holds all of its constants, and its lists
  // have room for the most trips that can be.
  bool standalone = false;
  // Whether open-ended loops use up fuel.
  bool fueled = false;
  TripGuesses guesses;
};

struct Check {
  std::string message;
  // If set, the check is that the loop with this body has kept within the guess at its trips.
  const Graph* body = nullptr;
  int64_t next_guess = 0;
};

class Writer {
 public:
  // All that a trial leaves behind, unless it is put back.
  struct Progress {
    Value state;
    std::vector<Check> checks;
    bool burns_fuel = false;
    // The most trips, with those of inner loops, of a loop so far that burns none.
    int64_t unfueled_trips = 1;
  };

  explicit Writer(Options options);

  Builder& builder() { return builder_; }
  const Options& options() const { return options_; }
  Progress& progress() { return progress_; }
  const Value& first_state() const { return first_state_; }
  int NewOrigin() { return next_origin_++; }

  // Those of the options, and the first guesses for other loops. Facts that a trial has found rest
  // on a guess, so once it is made it stands, even for a loop whose trips turn out to be known.
  TripGuesses& guesses() { return guesses_; }

  struct Readers {
    int count = 0;  // One that is not elementwise counts for two.
    bool all_products = true;
  };
  Readers ReadersOf(const Graph& graph, int id);

  // Fails `check` in a run in which an element of `holds` is false.
  void Require(const Value& holds, Check check);

  // Constants other than scalars are defined once, in front of all else. A large one is a
  // parameter.
  Value Constant(const Tensor& tensor);
  const std::string& prologue() const { return prologue_; }
  const Values& constant_parameters() const { return constant_parameters_; }
  const Outputs& constant_arguments() const { return constant_arguments_; }

  // These two are UNIMPLEMENTED, with the reason, for what a program cannot do. `items` has an
  // entry for each value of the graph, and gets those of the node's outputs.
  Status WriteNode(const Graph& graph, const Node& node, Items& items);
  StatusOr<Items> WriteGraph(const Graph& graph, const Items& arguments);

  // Entry `id` of `items`, or a constant if the graph knows the value.
  Item Read(const Graph& graph, const Items& items, int id);

 private:
  const Options options_;
  Builder builder_;
  const Value first_state_;
  Progress progress_;
  int next_origin_ = 0;
  TripGuesses guesses_ = options_.guesses;
  std::map<const Graph*, std::vector<Readers>> readers_;  // For each value of a graph.

  std::map<std::tuple<const void*, DType, Dims>, Value> constants_;
  std::string prologue_;
  Values constant_parameters_;
  Outputs constant_arguments_;
};

// Whether a program has nothing to do for the node: it is a parameter, or its outputs are known.
bool IsGiven(const Graph& graph, const Node& node);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_WRITER_H_
