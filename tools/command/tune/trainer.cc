#include "tools/command/tune/trainer.h"

#include <algorithm>
#include <numeric>

namespace ug::command {
namespace {

// The step returns the loss, the gradient's norm and the wish to stop, and then the new state.
constexpr int kFigures = 3;

Owned<UG_Optimizer> NewOptimizer(const Tuning& options, UG_Status* status) {
  const auto make = options.optimizer == "sgd"    ? UG_NewSgd
                    : options.optimizer == "adam" ? UG_NewAdam
                                                  : UG_NewAdamW;
  Owned<UG_Optimizer> optimizer(make(options.learning_rate, status));
  if (options.weight_decay) UG_SetWeightDecay(optimizer.get(), *options.weight_decay, status);
  if (options.momentum) UG_SetMomentum(optimizer.get(), *options.momentum, 0, status);
  return optimizer;
}

UG_Tensor* NormOf(UG_Context* ctx, const Tensors& gradients, UG_Status* status) {
  Tensors halves;
  for (UG_Tensor* gradient : gradients) {
    halves.push_back(UG_Cast(ctx, UG_L2Loss(ctx, gradient, status), UG_FLOAT64, status));
  }
  UG_Tensor* const half = UG_AddN(ctx, halves.data(), Count(halves), status);
  return UG_Sqrt(ctx, UG_AddV2(ctx, half, half, status), status);
}

void Clip(UG_Context* ctx, Tensors& gradients, UG_Tensor* norm, double most, UG_Status* status) {
  UG_Tensor* const limit = UG_NewScalar(ctx, UG_FLOAT64, most, status);
  UG_Tensor* const factor = UG_RealDiv(ctx, limit, UG_Maximum(ctx, norm, limit, status), status);
  for (UG_Tensor*& gradient : gradients) {
    gradient = UG_Mul(ctx, gradient, UG_Cast(ctx, factor, UG_TensorType(gradient), status), status);
  }
}

}  // namespace

Trainer::Trainer(const Parts& parts, UG_Status* status)
    : parts_(parts),
      batch_tensors_(Count(parts.inputs.batched()) + 2),
      num_parameters_(Count(parts.parameters.initial())),
      optimizer_(NewOptimizer(parts.options, status)),
      state_size_(std::max(UG_OptimizerStateSize(optimizer_.get(), num_parameters_), 0)) {
  step_ = NewFunction("step", kFigures + num_parameters_ + state_size_,
                      std::bind_front(&Trainer::TraceStep, this), status);
  const auto evaluate = [this](UG_Context* ctx, const Tensors& arguments, UG_Status* inner) {
    const Loss::Terms means = Means(ctx, arguments, inner);
    return parts_.cluster.Sum(ctx, {means.loss, means.accuracy}, inner);
  };
  evaluation_ = NewFunction("evaluate", 2, evaluate, status);
}

State Trainer::Start(UG_Context* ctx, UG_Status* status) const {
  const Owned<UG_Context> scope(UG_NewScope(ctx, status));
  Tensors tensors = parts_.parameters.initial();
  tensors.resize(num_parameters_ + state_size_);
  UG_InitOptimizerState(scope.get(), optimizer_.get(), tensors.data(), num_parameters_,
                        tensors.data() + num_parameters_, state_size_, status);
  State state;
  for (int i = 0; i < Count(tensors); ++i) {
    state.names.push_back(i < num_parameters_ ? "weights/" + parts_.parameters.names()[i]
                                              : "optimizer/" + std::to_string(i - num_parameters_));
    state.tensors.emplace_back(UG_RetainTensor(tensors[i]));
  }
  return state;
}

Tensors Trainer::ReadBatch(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  const int64_t count = Count(rows);
  const Cluster& cluster = parts_.cluster;
  Rows own(rows.begin() + count * cluster.rank() / cluster.size(),
           rows.begin() + count * (cluster.rank() + 1) / cluster.size());
  std::vector<double> shares(own.size(), 1 / static_cast<double>(count));
  // Rows with no share fill up what a model of a fixed size needs, and a rank's empty part.
  const int64_t group = std::max<int64_t>(parts_.inputs.fixed_rows(), 1);
  const int64_t size = std::max<int64_t>((Count(own) + group - 1) / group, 1) * group;
  own.resize(size, rows[0]);
  shares.resize(size, 0);

  Tensors batch = parts_.inputs.Read(ctx, own, status);
  batch.push_back(parts_.loss.ReadTarget(ctx, own, status));
  batch.push_back(
      UG_NewTensor(ctx, UG_FLOAT64, &size, 1, shares.data(), size * sizeof(double), status));
  return batch;
}

Tensors Trainer::ParametersOf(const State& state) const {
  Tensors parameters(num_parameters_);
  for (int i = 0; i < num_parameters_; ++i) parameters[i] = state.tensors[i].get();
  return parameters;
}

Tensors Trainer::Weights(UG_Context* ctx, const State& state, UG_Status* status) const {
  return parts_.parameters.Weights(ctx, ParametersOf(state), status);
}

Loss::Terms Trainer::Means(UG_Context* ctx, const Tensors& arguments, UG_Status* status) const {
  const auto first = arguments.begin() + batch_tensors_;
  const Tensors weights = parts_.parameters.Weights(ctx, {first, first + num_parameters_}, status);
  const Prediction prediction =
      parts_.network.Run(ctx, {arguments.begin(), first - 2}, weights, status);
  const Loss::Terms terms = parts_.loss.Compare(ctx, prediction, first[-2], status);
  UG_Tensor* const shares = UG_Cast(ctx, first[-1], parts_.loss.dtype(), status);
  const auto mean = [&](UG_Tensor* values) {
    const int64_t axis = 0;
    return UG_Sum(ctx, UG_Mul(ctx, values, shares, status), &axis, 1, 0, status);
  };
  return {mean(terms.loss), mean(terms.accuracy)};
}

// The arguments are the batch, the state, the learning rate and the wish to stop.
Tensors Trainer::TraceStep(UG_Context* ctx, const Tensors& arguments, UG_Status* status) const {
  const int n = num_parameters_;
  UG_Tensor* const* const parameters = arguments.data() + batch_tensors_;
  const Owned<UG_Context> tape(UG_NewTape(ctx, UG_TAPE_ZERO_GRADIENTS, status));
  for (int i = 0; i < n; ++i) UG_Watch(tape.get(), parameters[i], status);
  UG_Tensor* const loss = Means(tape.get(), arguments, status).loss;
  Tensors gradients(n);
  UG_Gradient(tape.get(), &loss, nullptr, 1, parameters, n, gradients.data(), status);
  gradients.insert(gradients.end(), {loss, arguments.back()});
  gradients = parts_.cluster.Sum(ctx, gradients, status);

  Tensors results(kFigures + n + state_size_);
  results[0] = gradients[n];
  results[2] = gradients[n + 1];
  gradients.resize(n);
  results[1] = NormOf(ctx, gradients, status);
  if (const auto& clip = parts_.options.clip) Clip(ctx, gradients, results[1], *clip, status);
  UG_ApplyGradients(ctx, optimizer_.get(), arguments.end()[-2], parameters, gradients.data(), n,
                    parameters + n, state_size_, results.data() + kFigures,
                    results.data() + kFigures + n, status);
  return results;
}

Trainer::Outcome Trainer::Step(UG_Context* ctx, State& state, const Rows& rows,
                               double learning_rate, bool stop, UG_Status* status) const {
  const Owned<UG_Context> scope(UG_NewScope(ctx, status));
  Tensors arguments = ReadBatch(scope.get(), rows, status);
  std::vector<int32_t> taken(state.tensors.size());
  std::iota(taken.begin(), taken.end(), batch_tensors_);
  for (Owned<UG_Tensor>& tensor : state.tensors) arguments.push_back(tensor.release());
  arguments.push_back(UG_NewScalar(scope.get(), UG_FLOAT64, learning_rate, status));
  arguments.push_back(UG_NewScalar(scope.get(), UG_FLOAT32, stop ? 1 : 0, status));
  Tensors results(kFigures + taken.size());
  UG_CallTaking(scope.get(), step_.get(), arguments.data(), Count(arguments), taken.data(),
                Count(taken), results.data(), Count(results), status);
  for (size_t i = 0; i < taken.size(); ++i) {
    state.tensors[i].reset(UG_RetainTensor(results[kFigures + i]));
  }
  return {UG_ReadScalar(results[0], status), UG_ReadScalar(results[1], status),
          UG_ReadScalar(results[2], status) > 0};
}

Trainer::Score Trainer::Evaluate(UG_Context* ctx, const State& state, const Rows& rows,
                                 UG_Status* status) const {
  const Tensors parameters = ParametersOf(state);
  Score score;
  for (auto next = rows.begin(); Ok(status) && next != rows.end();) {
    const Rows batch(next, next + std::min<int64_t>(parts_.options.batch_size, rows.end() - next));
    next += Count(batch);
    const Owned<UG_Context> scope(UG_NewScope(ctx, status));
    Tensors arguments = ReadBatch(scope.get(), batch, status);
    arguments.insert(arguments.end(), parameters.begin(), parameters.end());
    UG_Tensor* means[2];
    UG_Call(scope.get(), evaluation_.get(), arguments.data(), Count(arguments), means, 2, status);
    const double share = Count(batch) / static_cast<double>(rows.size());
    score.loss += share * UG_ReadScalar(means[0], status);
    score.accuracy += share * UG_ReadScalar(means[1], status);
  }
  return score;
}

}  // namespace ug::command
