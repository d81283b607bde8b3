#include "formats/onnx/export/builder.h"

#include <utility>

namespace ug::onnx::writing {
namespace {

std::vector<DType> DTypesOfValues(absl::Span<const Value> values) {
  std::vector<DType> dtypes;
  for (const Value& value : values) dtypes.push_back(value.dtype);
  return dtypes;
}

}  // namespace

Value Builder::Constant(const Tensor& tensor) {
  return {this, tensor.dtype(), tensor.shape(), -1, Ref<const Tensor>(&tensor)};
}

Value Builder::Scalar(double value, DType dtype) {
  return Constant(*Tensor::Literal(dtype, value));
}

Value Builder::Int(int64_t value, DType dtype) {
  return Constant(*Tensor::Literal(dtype, {}, {value}));
}

Value Builder::Ints(DimSpan values) {
  return Constant(*Tensor::Literal(DType::kInt64, {std::ssize(values)}, values));
}

Value Builder::Declare(DType dtype, Shape shape) {
  homes_.push_back(nullptr);
  numbers_.push_back(static_cast<int>(numbers_.size()));
  return {this, dtype, std::move(shape), numbers_.back()};
}

int Builder::Use(const Value& value) {
  if (!value.known) return value.id;
  const Tensor& tensor = *value.known;
  Block& block = value.small() ? *current_ : *top_;
  std::string key = ToString(tensor.spec());
  if (!value.small()) {
    absl::StrAppend(&key, reinterpret_cast<uintptr_t>(tensor.data()));
  } else if (tensor.size() > 0) {
    key.append(tensor.data<char>(), tensor.bytes());
  }
  const auto [entry, added] = block.constants.try_emplace(std::move(key));
  if (added) {
    entry->second = Declare(value.dtype, value.shape).id;
    block.instructions.push_back({"Constant", {}, {entry->second}, {{"value", tensor.Alias()}}});
  }
  return entry->second;
}

Values Builder::Emit(const char* op, const Values& inputs, const std::vector<DType>& dtypes,
                     Attributes attributes) {
  Instruction instruction = {op, {}, {}, std::move(attributes)};
  for (const Value& input : inputs) instruction.inputs.push_back(Use(input));
  Values outputs;
  for (const DType dtype : dtypes) {
    instruction.outputs.push_back(outputs.emplace_back(Declare(dtype, Shape::Unknown())).id);
    homes_.back() = current_;
  }
  current_->instructions.push_back(std::move(instruction));
  return outputs;
}

// ONNX has no assertion, but a Gather fails on an index that is out of range.
void Builder::Require(const Value& holds, std::string complaint) {
  if (holds.known && holds.known->IntAt(0) != 0) return;
  const Value index = writing::Emit("Where", {holds, Int(0), Int(1)}, DType::kInt64);
  writing::Emit("Gather", {Ints({0}), index});
  current_->instructions.back().complaint = std::move(complaint);
  current_->checks = true;
}

void Builder::Return(const Values& results) {
  for (const Value& result : results) {
    const bool own = result.id >= 0 && homes_[result.id] == current_;
    current_->results.push_back(own ? result
                                    : Shaped(writing::Emit("Identity", {result}), result.shape));
    homes_[current_->results.back().id] = nullptr;
  }
}

void Builder::Leave(Block* outer) {
  outer->checks = outer->checks || current_->checks;
  current_ = outer;
}

Values Builder::Loop(const Value& go_on, const Values& initial,
                     absl::FunctionRef<Values(const Values&)> body) {
  Values variables;
  for (const Value& value : initial) {
    variables.emplace_back(Declare(value.dtype, value.shape)).sequence = value.sequence;
  }
  const Ref<Block> block = New<Block>();
  Block* const outer = std::exchange(current_, block.get());
  block->parameters = {Declare(DType::kInt64, {}), Declare(DType::kBool, {})};
  const Values next = body(variables);

  // A variable that stays as it is would be copied on every trip. The body reads the outer value.
  const auto changes = [&](size_t i) {
    return i >= variables.size() || next[i + 1].id < 0 || Number(next[i + 1].id) != variables[i].id;
  };
  Values operands = {Value(), go_on}, results = {Shaped(next[0], {})};
  std::vector<size_t> places;
  for (size_t i = 0; i + 1 < next.size(); ++i) {
    if (!changes(i)) continue;
    places.push_back(i);
    results.push_back(next[i + 1]);
    if (i >= variables.size()) continue;
    block->parameters.push_back(variables[i]);
    operands.push_back(initial[i]);
  }
  if (places.empty()) results.push_back(results[0]);  // A node needs an output.
  Return(results);
  Leave(outer);
  for (size_t i = 0; i < variables.size(); ++i) {
    if (changes(i)) continue;
    const int id = Use(initial[i]);
    numbers_[variables[i].id] = id;
  }

  const Values outputs =
      Emit("Loop", operands, DTypesOfValues(absl::MakeSpan(results).subspan(1)), {{"body", block}});
  Values last = initial;
  last.resize(next.size() - 1);
  for (size_t k = 0; k < places.size(); ++k) {
    last[places[k]] = Shaped(outputs[k], last[places[k]].shape);
  }
  return last;
}

Values Builder::If(const Value& predicate, absl::FunctionRef<Values(bool)> branch) {
  Attributes branches;
  Values results;
  for (const bool taken : {true, false}) {
    const Ref<Block> block = New<Block>();
    Block* const outer = std::exchange(current_, block.get());
    results = branch(taken);
    if (results.empty()) results.push_back(predicate);  // A node needs an output.
    Return(results);
    Leave(outer);
    branches.push_back({taken ? "then_branch" : "else_branch", block});
  }
  return Emit("If", {predicate}, DTypesOfValues(results), std::move(branches));
}

Value Emit(const char* op, const Values& inputs, Attributes attributes) {
  return Emit(op, inputs, inputs[0].dtype, std::move(attributes));
}

Value Emit(const char* op, const Values& inputs, DType dtype, Attributes attributes) {
  return inputs[0].builder->Emit(op, inputs, {dtype}, std::move(attributes))[0];
}

Value Shaped(Value value, Shape shape) {
  value.shape = std::move(shape);
  return value;
}

}  // namespace ug::onnx::writing
