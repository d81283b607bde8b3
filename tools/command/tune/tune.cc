// Puts a run together, and takes it through its epochs.

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <utility>

#include "tools/command/commands.h"
#include "tools/command/printable.h"
#include "tools/command/tune/curve.h"
#include "tools/command/tune/destinations.h"
#include "tools/command/tune/plan.h"
#include "tools/command/tune/progress.h"
#include "tools/command/tune/trainer.h"

namespace ug::command {
namespace {

// A number of rows that no other axis is likely to have.
constexpr int kSampleRows = 7;

std::atomic<bool> asked_to_stop = false;

// A second signal ends the process at once.
void StopAtSignals() {
  struct sigaction action {};
  action.sa_handler = [](int) { asked_to_stop = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

std::string Text(const char* format, double value) {
  char text[64];
  std::snprintf(text, sizeof text, format, value);
  return text;
}

std::string Counted(int64_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

// What a few rows show of the model.
struct Sample {
  Prediction prediction{};
  Sizes row_shape;                   // Of the output.
  std::vector<std::string> weights;  // Those that a gradient reaches.
};

Sample TakeSample(UG_Context* ctx, const UG_LoadedModel* model, const ModelGraph& graph,
                  const Inputs& inputs, const Head& head, int64_t num_rows, const Tuning& options,
                  UG_Status* status) {
  const std::vector<std::string> chosen = ChooseWeights(ctx, model, graph, inputs, options, status);
  const Network network(graph, inputs, head, chosen, status);
  const int64_t group = inputs.fixed_rows();
  Rows rows(group > 0 ? group : std::min(options.batch_size, kSampleRows));
  for (int i = 0; i < Count(rows); ++i) rows[i] = i % num_rows;
  Computation call{nullptr, inputs.Read(ctx, rows, status)};
  for (const std::string& name : chosen) {
    call.arguments.push_back(UG_GetModelWeight(ctx, model, name.c_str(), status));
  }
  Sample sample;
  const auto trace = [&](UG_Context* scope, const Tensors& arguments, UG_Status* inner) {
    const Tensors weights(arguments.end() - Count(chosen), arguments.end());
    const Owned<UG_Context> tape(UG_NewTape(scope, 0, inner));
    for (UG_Tensor* weight : weights) UG_Watch(tape.get(), weight, inner);
    const Prediction prediction = network.Run(
        tape.get(), {arguments.begin(), arguments.end() - Count(chosen)}, weights, inner);
    Tensors gradients(weights.size());
    UG_Gradient(tape.get(), &prediction.output, nullptr, 1, weights.data(), Count(weights),
                gradients.data(), inner);
    for (size_t w = 0; w < chosen.size(); ++w) {
      if (gradients[w] != nullptr) sample.weights.push_back(chosen[w]);
    }
    return Tensors{prediction.output, prediction.scores};
  };
  call.function = NewFunction("sample", 2, trace, status);
  const Tensors results = call.Call(ctx, status);
  if (!Ok(status)) return sample;

  if (sample.weights.empty()) {
    Fail(status, "no gradient flows from '" + head.name + "' to " + Listed(chosen));
  }
  sample.prediction = {results[0], results[1]};
  const int axis = group > 0 ? 1 : 0;
  const bool has_axis = UG_TensorDim(results[0], axis) == Count(rows);
  sample.row_shape = SizesOf(results[0], has_axis ? axis + 1 : axis);
  if (!has_axis && group != 1) {
    Fail(status, "'" + head.name + "' is " + SpecOf(head.output) +
                     ", and does not have a row for " +
                     "each example; choose a tensor that has with --fetch");
  }
  return sample;
}

class Run {
 public:
  Run(UG_Context* ctx, const Trainer::Parts& parts, int64_t num_rows, UG_Status* status)
      : ctx_(ctx),
        status_(status),
        parts_(parts),
        options_(parts.options),
        plan_(options_, num_rows, status),
        trainer_(parts, status),
        state_(trainer_.Start(ctx, status)),
        progress_(parts.cluster.leads(), plan_.num_steps()),
        settings_{{"rows", std::to_string(num_rows)},
                  {"parameters", std::to_string(parts.parameters.names().size())},
                  {"--batch-size", std::to_string(options_.batch_size)},
                  {"--held-back", Text("%.10g", options_.held_back)},
                  {"--lora", std::to_string(options_.lora)},
                  {"--lora-alpha", Text("%.10g", options_.lora_alpha.value_or(options_.lora))},
                  {"--loss", options_.loss},
                  {"--momentum", options_.momentum.value_or(0) > 0 ? "above 0" : "0"},
                  {"--optimizer", options_.optimizer},
                  {"--seed", std::to_string(options_.seed)},
                  {"weights of digest", parts.parameters.DigestOfBases(status)}} {}

  void Train(int num_weights) {
    if (!options_.resume.empty()) state_.Load(ctx_, options_.resume, settings_, status_);
    if (state_.step() > plan_.num_steps()) {
      Fail(status_, "--resume: " + options_.resume + " is past epoch " +
                        std::to_string(options_.epochs) + "; raise --epochs");
    }
    Announce(num_weights);
    if (state_.step() == 0 && !plan_.held_back().empty()) Say("before: " + TestHeldBack());
    StopAtSignals();
    while (Ok(status_) && state_.step() < plan_.num_steps()) Step();
  }

  void Save(UG_LoadedModel* model, const std::vector<std::string>& names,
            const std::string& title) {
    RequireSoundWeights();
    if (!parts_.cluster.leads() || !Ok(status_)) return;
    const Tensors weights = trainer_.Weights(ctx_, state_, status_);
    for (size_t w = 0; w < names.size(); ++w) {
      UG_SetModelWeight(model, names[w].c_str(), weights[w], status_);
    }
    if (Ok(status_) && UG_SaveModel(model, options_.out.c_str(), status_) != UG_OK) Rescue();
    Say("saved " + options_.out);
    if (options_.curve.empty()) return;
    SaveCurve(options_.curve, title, state_, plan_.steps_per_epoch(), status_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  void Say(const std::string& line) {
    progress_.Clear();
    if (!parts_.cluster.leads() || !Ok(status_)) return;
    std::puts(Printable(line).c_str());
    std::fflush(stdout);
  }

  void Announce(int num_weights) {
    int64_t values = 0;
    for (const UG_Tensor* parameter : parts_.parameters.initial())
      values += UG_TensorSize(parameter);
    const int ranks = parts_.cluster.size();
    Say("training " + Counted(values, "value") + " of " + Counted(num_weights, "weight") + " by " +
        parts_.loss.Describe() + " on " + Counted(plan_.num_trained(), "row") + ", with " +
        std::to_string(plan_.held_back().size()) + " held back" +
        (ranks > 1 ? ", on " + Counted(ranks, "rank") : ""));
    if (state_.step() > 0) Say("resuming after step " + std::to_string(state_.step()));
  }

  // `what` has been computed from `rows`.
  void RequireFinite(const std::string& what, double value, const Rows& rows) {
    if (!Ok(status_) || std::isfinite(value)) return;
    const Owned<UG_Status> data(UG_NewStatus());
    for (const int64_t row : rows) {
      const Owned<UG_Context> scope(UG_NewScope(ctx_, data.get()));
      if (Ok(data.get())) parts_.inputs.RequireFinite(scope.get(), {row}, data.get());
    }
    std::string message = what + (std::isnan(value) ? " is NaN after " : " is infinite after ") +
                          Counted(state_.step(), "step") + ", so nothing is saved";
    if (!Ok(data.get())) {
      message += std::string(": ") + UG_GetMessage(data.get());
    } else if (state_.step() > 0) {
      message += "; try a lower --learning-rate, or --clip";
    }
    Fail(status_, message);
  }

  // A step checks the weights that it is given, but not those that it makes.
  void RequireSoundWeights() {
    if (!Ok(status_)) return;
    const Rows rows = plan_.Batch(state_.step() - 1);
    RequireFinite("the loss", trainer_.Evaluate(ctx_, state_, rows, status_).loss, rows);
    const Owned<UG_Context> scope(UG_NewScope(ctx_, status_));
    for (UG_Tensor* weight : trainer_.Weights(scope.get(), state_, status_)) {
      UG_Tensor* const flat = AsRows(scope.get(), weight, -1, {}, status_);
      const int64_t axis = 0;
      const UG_Tensor* const largest =
          UG_Max(scope.get(), UG_Abs(scope.get(), flat, status_), &axis, 1, 0, status_);
      RequireFinite("a weight", UG_ReadScalar(largest, status_), {});
    }
  }

  std::string TestHeldBack() {
    const Trainer::Score score = trainer_.Evaluate(ctx_, state_, plan_.held_back(), status_);
    RequireFinite("the held-back loss", score.loss, plan_.held_back());
    state_.held_back_losses.push_back(score.loss);
    return Text("held-back loss %.4g", score.loss) +
           (parts_.loss.has_accuracy() ? Text(", accuracy %.1f%%", 100 * score.accuracy) : "");
  }

  void EndEpoch() {
    double sum = 0;
    for (int64_t step = state_.step() - plan_.steps_per_epoch(); step < state_.step(); ++step) {
      sum += state_.losses[step] * static_cast<double>(plan_.BatchSize(step));
    }
    std::string line = "epoch " + std::to_string(state_.step() / plan_.steps_per_epoch()) + "/" +
                       std::to_string(options_.epochs) +
                       Text(": loss %.4g", sum / static_cast<double>(plan_.num_trained()));
    if (!plan_.held_back().empty()) line += ", " + TestHeldBack();
    const Clock::time_point start = std::exchange(epoch_start_, Clock::now());
    Say(line + Text(", %.1f s", std::chrono::duration<double>(epoch_start_ - start).count()));
  }

  void SaveCheckpoint(const std::string& path) {
    RequireSoundWeights();
    if (parts_.cluster.leads()) state_.Save(ctx_, path, settings_, status_);
  }

  void Step() {
    const Rows rows = plan_.Batch(state_.step());
    const Trainer::Outcome outcome = trainer_.Step(
        ctx_, state_, rows, plan_.LearningRate(state_.step()), asked_to_stop, status_);
    RequireFinite("the loss", outcome.loss, rows);
    RequireFinite("the gradient", outcome.gradient_norm, rows);
    if (!Ok(status_)) return;
    state_.losses.push_back(outcome.loss);
    const int64_t done = state_.step();
    progress_.Show(done, outcome.loss);

    const bool ends_epoch = done % plan_.steps_per_epoch() == 0;
    if (ends_epoch) EndEpoch();
    const int every = options_.checkpoint_every;
    if (outcome.stop && done < plan_.num_steps()) {
      Stop();
    } else if (!options_.checkpoint.empty() && (ends_epoch || (every > 0 && done % every == 0))) {
      SaveCheckpoint(options_.checkpoint);
    }
  }

  // After a failed save, so that the training is not lost.
  void Rescue() {
    const std::string path = CheckpointOnStopping(options_);
    const Owned<UG_Status> own(UG_NewStatus());
    state_.Save(ctx_, path, settings_, own.get());
    if (Ok(own.get()))
      Explain(status_, ". To save it without training again, add --resume " + path);
  }

  void Stop() {
    const std::string path = CheckpointOnStopping(options_);
    SaveCheckpoint(path);
    // A launcher ends the job as soon as one rank exits, so they wait for the one that saves.
    parts_.cluster.Sum(ctx_, {UG_NewScalar(ctx_, UG_INT32, 0, status_)}, status_);
    const std::string message =
        "stopped after " + Counted(state_.step(), "step") + "; to go on, add --resume " + path;
    UG_SetStatus(status_, UG_CANCELLED, message.c_str());
  }

  UG_Context* const ctx_;
  UG_Status* const status_;
  const Trainer::Parts parts_;
  const Tuning& options_;
  Plan plan_;
  const Trainer trainer_;
  State state_;
  Progress progress_;
  const Settings settings_;
  Clock::time_point epoch_start_ = Clock::now();
};

}  // namespace

void Tune(UG_Context* ctx, UG_LoadedModel* model, const ModelGraph& graph, const Options& options,
          UG_Status* status) {
  const Tuning& tuning = options.tuning;
  const Cluster cluster(ctx, status);
  if (cluster.leads()) CheckDestinations(options, HasFormat(model, "SavedModel"), status);
  const Head head(graph, options.fetches[0].name, status);
  const Column target(ctx, {head.name, tuning.target.file, tuning.target.key}, status);
  const int64_t num_rows = target.num_rows();
  if (num_rows <= 0) {
    return Fail(status, target.place() + " holds " + SpecOf(target.spec()) + ", which has no rows");
  }
  const Inputs inputs(ctx, graph, options.feeds, target, status);
  const Sample sample = TakeSample(ctx, model, graph, inputs, head, num_rows, tuning, status);
  const Loss loss(ctx, tuning, head, sample.prediction, sample.row_shape, target, status);
  const Network network(graph, inputs, head, sample.weights, status);
  const Parameters parameters(ctx, model, sample.weights, tuning, status);
  if (!Ok(status)) return;

  Run run(ctx, {tuning, cluster, inputs, network, loss, parameters}, num_rows, status);
  run.Train(Count(sample.weights));
  run.Save(model, sample.weights, options.model + ": " + loss.name() + " of " + head.name);
}

}  // namespace ug::command
