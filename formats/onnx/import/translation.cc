#include "formats/onnx/import/translation.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "core/context/assumptions.h"
#include "core/ops/geometry/sizes.h"
#include "core/ops/geometry/vectors.h"
#include "core/transforms/deferred.h"
#include "formats/io/input_file.h"
#include "formats/onnx/format/tensors.h"

namespace ug::onnx::reader {
namespace {

using AttrKinds = importer::AttrValue::Kind;

// Thrown by Translation::End, and caught by Translation::Run. A rule would otherwise have to check
// every rank and list that it reads from a file before it indexes with it.
struct RuleEnded {};

// The body of a deferred node, which has no subgraphs.
struct LateTranslation {
  Status operator()(Context& context, Inputs inputs, Outputs& outputs) const {
    const auto none = [](int, Context&, Inputs, Outputs&) { return OkStatus(); };
    std::vector<TensorSpec> specs;
    Status status = Translation(context, *operation, inputs, none).Run(outputs, specs);
    if (status.ok()) return status;
    return {status.code(),
            Message(operation->op, " (node '", operation->name, "'): ", status.message())};
  }

  Ref<const Operation> operation;
};

}  // namespace

Rule& Rules::AddBound(const char* op, std::function<Expr(Translation&)> rule) {
  return rules_[op] = {[rule = std::move(rule)](Translation& t) { t.Output(rule(t)); }};
}

const Rule* Rules::Find(const std::string& op) const {
  const auto found = rules_.find(op);
  return found != rules_.end() ? &found->second : nullptr;
}

const Rule* FindRule(const std::string& op) {
  static const Rules& rules = *new Rules([] {
    Rules all;
    for (const auto add :
         {AddAttentionRules, AddControlRules, AddConvolutionRules, AddDetectionRules,
          AddElementwiseRules, AddIndexingRules, AddLayoutRules, AddNormalisationRules,
          AddPoolingRules, AddProductRules, AddRandomRules, AddRecurrentRules, AddReductionRules,
          AddResamplingRules, AddSequenceRules, AddSignalRules}) {
      add(all);
    }
    return all;
  }());
  return rules.Find(op);
}

Status Translate(Context& context, const Operation& operation, Inputs inputs, SubgraphEmitter emit,
                 Outputs& outputs) {
  std::vector<TensorSpec> specs;
  Status status = Translation(context, operation, inputs, emit).Run(outputs, specs);
  if (absl::IsUnavailable(status)) {
    if (!operation.subgraphs.empty()) return absl::UnimplementedError(status.message());
    return Defer(context, LateTranslation{Ref<const Operation>(&operation)}, std::move(specs),
                 inputs, outputs);
  }
  UG_RETURN_IF_ERROR(status);
  for (TensorRef& output : outputs) {
    if (output->trace() == nullptr) UG_RETURN_IF_ERROR(Refresh(context, output));
  }
  NoteDerivation(context, outputs, inputs);
  return OkStatus();
}

Status Translation::Run(Outputs& outputs, std::vector<TensorSpec>& specs) {
  try {
    operation_.rule->apply(*this);
    if (outputs_.size() < num_outputs())
      Reject("it has ", num_outputs(), " outputs, and the op has ", outputs_.size());
  } catch (const RuleEnded&) {
    outputs_.clear();
  }
  const DType first = inputs_.empty() ? DType::kFloat32 : inputs_[0]->dtype();
  const auto rounded = [&](DType dtype) {
    return widened_.contains(0) && dtype == ComputesIn(first) ? first : dtype;
  };
  for (int k = 0; k < num_outputs() && ok(); ++k)
    outputs.push_back(Cast(outputs_[k], rounded(outputs_[k].dtype())).ref());
  if (ok()) return OkStatus();
  outputs.clear();
  specs = std::move(expected_);
  specs.resize(num_outputs(), {first, Shape::Unknown()});
  for (TensorSpec& spec : specs) spec.dtype = rounded(spec.dtype);
  return status();
}

void Translation::End(const Status& error) {
  Check(error);
  throw RuleEnded();
}

void Translation::Wait(const char* what, const Expr& x) {
  End(absl::UnavailableError(
      Message("it needs ", what, " of a tensor of which only ", x.spec(), " is known")));
}

Expr Translation::input(int i) {
  if (!has(i)) Reject("it lacks input ", i);
  Expr given(*this, inputs_[operation_.positions[i]]);
  if (given.dtype() == DType::kVariant && !operation_.rule->on_sequences)
    Reject("input ", i, " is a sequence");
  if (!operation_.rule->widens || !kNarrowFloats.contains(given.dtype())) return given;
  Expr& wide = widened_[i];
  if (!wide) wide = Cast(given, ComputesIn(given.dtype()));
  return wide;
}

Exprs Translation::inputs(int first, int least) {
  Exprs all;
  for (int i = first; i < num_inputs() || i - first < least; ++i) all.push_back(input(i));
  return all;
}

Expr Translation::scalar(int i) {
  const Expr x = input(i);
  return x.rank() == 0 ? x : Reshape(x, Ints({}));
}

Expr Translation::integers(int i) {
  const Expr x = input(i);
  if (!kIntegers.contains(x.dtype())) Reject("input ", i, " is ", x.spec(), ", not integers");
  return Flat(x);
}

void Translation::OutputAll(const Exprs& values) {
  outputs_.insert(outputs_.end(), values.begin(), values.end());
}

bool Translation::HasAttr(std::string_view name) const {
  return std::ranges::count(operation_.attrs, name, &importer::Attribute::first) > 0;
}

const importer::AttrValue* Translation::Find(std::string_view name, AttrKinds kind, bool required,
                                             bool one) {
  const importer::AttrValue* const value = operation_.Find(name, kind);
  if (value != nullptr ? one && value->list : HasAttr(name))
    Reject("its attribute '", std::string(name), "' is of the wrong type");
  if (value == nullptr && required) Reject("it lacks the attribute '", std::string(name), "'");
  return value;
}

int64_t Translation::IntAttr(std::string_view name, std::optional<int64_t> otherwise) {
  const importer::AttrValue* const value = Find(name, AttrKinds::kInt, !otherwise, true);
  return value != nullptr ? value->ints[0] : otherwise.value_or(0);
}

int64_t Translation::CountAttr(std::string_view name, std::optional<int64_t> otherwise,
                               int64_t least) {
  const int64_t count = IntAttr(name, otherwise);
  if (count < least || count > INT32_MAX)
    Reject(std::string(name), " is ", count, ", outside [", least, ", ", INT32_MAX, "]");
  return count;
}

double Translation::FloatAttr(std::string_view name, std::optional<double> otherwise) {
  const importer::AttrValue* const value = Find(name, AttrKinds::kFloat, !otherwise, true);
  return value != nullptr ? value->real : otherwise.value_or(0);
}

DType Translation::TypeAttr(std::string_view name, DType otherwise) {
  const int64_t number = otherwise != DType::kInvalid ? IntAttr(name, 0) : IntAttr(name);
  if (number == 0 && otherwise != DType::kInvalid) return otherwise;
  const StatusOr<DType> dtype = DTypeOf(number);
  if (!dtype.ok()) End(dtype.status());
  return *dtype;
}

Dims Translation::IntsAttr(std::string_view name) {
  const importer::AttrValue* const value = Find(name, AttrKinds::kInt, false, false);
  return value != nullptr ? Dims(value->ints.begin(), value->ints.end()) : Dims();
}

std::vector<std::string> Translation::StringsAttr(std::string_view name) {
  const importer::AttrValue* const value = Find(name, AttrKinds::kString, false, false);
  return value != nullptr ? value->strings : std::vector<std::string>();
}

Expr Translation::TensorAttr(std::string_view name) {
  const importer::AttrValue* value = operation_.Find(name, AttrKinds::kFloat);
  if (value == nullptr) value = Find(name, AttrKinds::kTensor, false, false);
  return value != nullptr ? Expr(*this, value->tensor) : Expr();
}

std::string_view Translation::Choice(std::string_view name,
                                     std::initializer_list<std::string_view> choices) {
  const importer::AttrValue* const value = Find(name, AttrKinds::kString, false, true);
  if (value == nullptr || value->strings[0].empty()) return *choices.begin();
  if (std::ranges::count(choices, value->strings[0]) > 0) return value->strings[0];
  Reject(std::string(name), " is ", files::Quoted(value->strings[0]), ", not one of ",
         absl::StrJoin(std::vector<std::string>(choices.begin(), choices.end()), ", "));
}

const Operation::Subgraph* Translation::FindSubgraph(std::string_view name) const {
  const auto found = std::ranges::find(operation_.subgraphs, name, &Operation::Subgraph::attribute);
  return found != operation_.subgraphs.end() ? &*found : nullptr;
}

const Operation::Subgraph& Translation::RequireSubgraph(std::string_view name, int num_inputs,
                                                        int num_outputs) {
  const Operation::Subgraph* const subgraph = FindSubgraph(name);
  if (subgraph == nullptr) Reject("it lacks the graph '", std::string(name), "'");
  if (subgraph->num_inputs != num_inputs || subgraph->num_outputs < num_outputs) {
    Reject("its ", std::string(name), " has ", subgraph->num_inputs, " inputs and ",
           subgraph->num_outputs, " outputs, not ", num_inputs, " and ", num_outputs);
  }
  return *subgraph;
}

Exprs Translation::Call(const Operation::Subgraph& subgraph, Emitter& e, const Exprs& arguments) {
  TensorPointers operands;
  for (const Expr& argument : arguments) operands.push_back(argument.tensor());
  Outputs outputs;
  if (e.ok()) {
    e.Check(emit_(static_cast<int>(&subgraph - operation_.subgraphs.data()), e.context(), operands,
                  outputs));
  }
  Exprs results;
  for (int k = 0; k < subgraph.num_outputs; ++k)
    results.push_back(e.ok() ? Expr(e, outputs[k]) : e.Fail(e.status()));
  return results;
}

int Translation::Rank(const Expr& x, int least, int most) {
  if (!x.shape().ranked()) Wait("the rank", x);
  if (x.rank() < least || x.rank() > most) {
    Reject("an input is ", x.spec(), ", but must have rank ", least,
           least == most      ? ""
           : most == kMaxRank ? " or more"
                              : Message(" to ", most));
  }
  return x.rank();
}

int Translation::Axis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) Reject("axis ", axis, " is outside [", -rank, ", ", rank, ")");
  return WrapAxis(axis, rank);
}

int Translation::AxisAttr(const Expr& x) {
  const int64_t axis = IntAttr("axis", 0);
  Axis(axis, x.shape().ranked() ? x.rank() : kMaxRank);
  return static_cast<int>(axis);
}

int64_t Translation::Size(const Expr& x, int64_t axis) {
  const int64_t size = x.shape()[Axis(axis, x)];
  if (size == kUnknown) Wait("a size", x);
  return size;
}

Exprs Translation::Sizes(const Expr& x) {
  Exprs sizes;
  for (int axis = 0, rank = Rank(x); axis < rank; ++axis) sizes.push_back(SizeAt(x, axis));
  return sizes;
}

const Tensor& Translation::Elements(const Expr& x) {
  TensorRef& value = fetched_.emplace_back(x.ref());
  if (!ok() || !Check(BringToHost(value))) End(status());
  if (x.shape().size() == 0) value = Tensor::New(x.dtype(), x.shape());
  if (value->value() == nullptr) Wait("the elements", x);
  NoteValueRead(context(), *x.tensor());
  return *value->value();
}

Dims Translation::Values(const Expr& x) {
  if (!kIntegers.contains(x.dtype())) Reject("an input is ", x.spec(), ", but must hold integers");
  return Elements(x).Ints();
}

int64_t Translation::Value(const Expr& x) {
  const Dims values = Values(x);
  if (values.size() != 1) Reject("an input is ", x.spec(), ", but must be one number");
  return values[0];
}

}  // namespace ug::onnx::reader
