// ONNX nodes as they are written, before they are encoded. A constant becomes a node where it is
// first used, so arithmetic on known sizes leaves nothing behind.

#ifndef UNIGRAD_FORMATS_ONNX_EXPORT_BUILDER_H_
#define UNIGRAD_FORMATS_ONNX_EXPORT_BUILDER_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/context/evaluator.h"

namespace ug::onnx::writing {

inline constexpr int kOpset = 18;

// Constants of up to so many elements are computed with, and repeated in each graph that uses them.
inline constexpr int64_t kSmallConstant = 128;

class Builder;

struct Value {
  bool small() const { return known && known->size() <= kSmallConstant; }

  Builder* builder = nullptr;
  DType dtype = DType::kInvalid;
  Shape shape = Shape::Unknown();
  int id = -1;  // None for a constant.
  Ref<const Tensor> known;
  std::shared_ptr<const Value> narrower;  // What it is an exact cast of, if anything.
  bool sequence = false;                  // Whether it is ONNX's sequence of such tensors.
};
using Values = std::vector<Value>;

// An int, a string, ints, a dtype, a tensor, or a Block as an object.
struct Attribute {
  const char* name;
  Attr value;
};
using Attributes = std::vector<Attribute>;

struct Instruction {
  const char* op;
  std::vector<int> inputs;  // -1 for one that is left out.
  std::vector<int> outputs;
  Attributes attributes;
  // What it means if the node fails. Such a node is kept though nothing reads it.
  std::string complaint;
};

// A graph: the model's, a loop's body or a branch.
struct Block final : Object {
  Values parameters;
  std::vector<Instruction> instructions;
  Values results;
  std::map<std::string, int> constants;
  bool checks = false;  // Whether it holds a node with a complaint, at any depth.
};

class Builder {
 public:
  explicit Builder(Evaluator& evaluator) : evaluator_(evaluator) {}

  Evaluator& evaluator() const { return evaluator_; }
  Block& top() const { return *top_; }

  Value Constant(const Tensor& tensor);
  Value Scalar(double value, DType dtype);
  Value Int(int64_t value, DType dtype = DType::kInt64);
  Value Ints(DimSpan values);

  // A value that no node produces.
  Value Declare(DType dtype, Shape shape);
  // Two values have the same number if one has turned out to be the other.
  int Number(int id) const { return numbers_[id] == id ? id : Number(numbers_[id]); }
  // The value as an operand of a node that is added now.
  int Use(const Value& value);

  // Adds a node with an output of each dtype.
  Values Emit(const char* op, const Values& inputs, const std::vector<DType>& dtypes,
              Attributes attributes);
  // Makes the run fail unless the bool scalar holds.
  void Require(const Value& holds, std::string complaint);

  // The shape of each initial value must hold on every trip. `body` returns whether to go on, the
  // new variables, and then any values that are to be stacked over the trips. The result is the
  // last variables, and those stacks.
  Values Loop(const Value& go_on, const Values& initial,
              absl::FunctionRef<Values(const Values&)> body);
  // `branch` is called with true and with false.
  Values If(const Value& predicate, absl::FunctionRef<Values(bool)> branch);

 private:
  // Sets the results of the current block, each of which must have a node of its own in it.
  void Return(const Values& results);
  void Leave(Block* outer);

  Evaluator& evaluator_;
  const Ref<Block> top_ = New<Block>();
  Block* current_ = top_.get();
  std::vector<int> numbers_;
  std::vector<const Block*> homes_;  // For each value, the block whose node computes it.
};

// A node with one output, which unless it is given has the dtype of the first input.
Value Emit(const char* op, const Values& inputs, Attributes attributes = {});
Value Emit(const char* op, const Values& inputs, DType dtype, Attributes attributes = {});

// The same value, of which `shape` is known.
Value Shaped(Value value, Shape shape);

}  // namespace ug::onnx::writing

#endif  // UNIGRAD_FORMATS_ONNX_EXPORT_BUILDER_H_
