#include "backends/pjrt/part.h"

#include <algorithm>

#include "backends/pjrt/device_list.h"
#include "backends/stablehlo/module.h"
#include "core/function/call.h"

namespace ug::pjrt {
namespace {

// What a part's program depends on, beside the graph and the target.
struct Circumstances {
  bool operator==(const Circumstances& other) const {
    return donated == other.donated && fueled == other.fueled && guesses == other.guesses &&
           std::ranges::equal(lists, other.lists, hlo::SameForm);
  }

  hlo::Items lists;  // The forms of those arguments.
  std::vector<bool> donated;
  bool fueled = false;
  hlo::TripGuesses guesses;
};

struct Variant final : Object {
  Circumstances circumstances;
  hlo::Module module;
  size_t num_results = 0;  // With the state.
  // Null if the host has to run it: what one part knew of a loop, the next may not.
  std::shared_ptr<const Program> program;
  std::vector<std::shared_ptr<const Resident>> constants;
};

// What the runs of a part have taught.
struct Part final : Object {
  hlo::TripGuesses Guesses() {
    const std::lock_guard lock(mutex);
    return guesses;
  }

  void Outgrow(const hlo::Check& check) {
    const std::lock_guard lock(mutex);
    int64_t& guess = guesses[check.body];
    guess = std::max(guess, check.next_guess);
  }

  Recent<Variant, 8> variants;
  std::atomic<int64_t> fuel = 1 << 12;  // What has been enough.
  Mutex mutex;
  hlo::TripGuesses guesses;
};

class PartRun {
 public:
  PartRun(const Graph& graph, const Target& target, Evaluator& evaluator, Inputs inputs)
      : graph_(graph),
        target_(target),
        device_(target.device),
        evaluator_(evaluator),
        inputs_(inputs) {}

  Status Run(Outputs& outputs) {
    Circumstances circumstances = {.fueled = evaluator_.interruptible()};
    for (Tensor* input : inputs_) {
      const bool list = input->dtype() == DType::kVariant;
      if (list && DeviceList::Of(*input) == nullptr) return RunOnHost(outputs);
      if (list) circumstances.lists.push_back(DeviceList::Of(*input)->form());
      circumstances.donated.push_back(input->donated() && Device::Of(*input) == &device_ &&
                                      input->Exclusive());
    }
    UG_RETURN_IF_ERROR(PlaceInputs());
    Part& part = graph_.Attachment<Part>();
    for (int64_t fuel = part.fuel;;) {
      UG_RETURN_IF_ERROR(evaluator_.Poll());
      circumstances.guesses = part.Guesses();
      UG_ASSIGN_OR_RETURN(const Ref<const Variant> variant,
                          part.variants.FindOrMake(
                              [&](const Variant& v) { return v.circumstances == circumstances; },
                              [&] { return NewVariant(circumstances); }));
      if (!variant->program) return RunOnHost(outputs);
      UG_ASSIGN_OR_RETURN(const int64_t state, Launch(*variant, fuel, outputs));
      if (state > 0) {
        part.fuel = fuel;
        return OkStatus();
      }
      if (state == 0) {
        fuel *= 2;
      } else if (const hlo::Check& check = variant->module.checks[-1 - state];
                 check.body != nullptr) {
        part.Outgrow(check);
      } else {
        return Explain(check);
      }
    }
  }

 private:
  Status RunOnHost(Outputs& outputs) const {
    return ExecuteOnHost(evaluator_, CallOf(GraphRef(&graph_)), inputs_, outputs);
  }

  Status Explain(const hlo::Check& check) const {
    Outputs unwanted;
    if (consumed_.empty()) UG_RETURN_IF_ERROR(RunOnHost(unwanted));
    return InvalidArgument(check.message);
  }

  Status Place(const Tensor& tensor) {
    const Tensor* placed = &tensor;
    if (Device::Of(tensor) != &device_) {
      UG_ASSIGN_OR_RETURN(copies_.emplace_back(), device_.Hold(tensor));
      placed = copies_.back().get();
    }
    arguments_.push_back(&Device::BufferOf(*placed));
    return OkStatus();
  }

  Status PlaceInputs() {
    for (const Tensor* input : inputs_) {
      if (input->dtype() != DType::kVariant) {
        UG_RETURN_IF_ERROR(Place(*input));
        continue;
      }
      for (const TensorRef& buffer : DeviceList::Of(*input)->buffers())
        UG_RETURN_IF_ERROR(Place(*buffer));
    }
    num_placed_ = arguments_.size();
    return OkStatus();
  }

  StatusOr<Ref<const Variant>> NewVariant(const Circumstances& circumstances) const {
    hlo::Items forms;
    for (const Tensor* input : inputs_) {
      forms.push_back(input->dtype() == DType::kVariant
                          ? DeviceList::Of(*input)->form()
                          : hlo::Value{.dtype = input->dtype(), .dims = input->dims()});
    }
    const Ref<Variant> variant = New<Variant>();
    variant->circumstances = circumstances;
    StatusOr<hlo::Module> module = hlo::WriteModule(graph_, forms, circumstances.donated,
                                                    {.gpu = device_.plugin().gpu(),
                                                     .tensor_float_32 = target_.tensor_float_32,
                                                     .fueled = circumstances.fueled,
                                                     .guesses = circumstances.guesses});
    if (!module.ok()) return Ref<const Variant>(variant);
    UG_ASSIGN_OR_RETURN(variant->program,
                        device_.Load(std::exchange(module->text, {}), evaluator_.options()));
    for (const TensorRef& constant : module->constants) {
      UG_ASSIGN_OR_RETURN(variant->constants.emplace_back(), device_.Keep(constant));
    }
    variant->num_results = hlo::Flatten(module->results).size() + (module->returns_state() ? 1 : 0);
    variant->module = *std::move(module);
    return Ref<const Variant>(variant);
  }

  // Returns the program's state, and sets the outputs if that is positive.
  StatusOr<int64_t> Launch(const Variant& variant, int64_t fuel, Outputs& outputs) {
    const hlo::Module& module = variant.module;
    arguments_.resize(num_placed_);
    for (const auto& constant : variant.constants) UG_RETURN_IF_ERROR(Place(*constant->copy));
    if (module.burns_fuel) UG_RETURN_IF_ERROR(Place(*Tensor::Literal(DType::kInt64, {}, {fuel})));
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (module.consumes[i]) consumed_.push_back(inputs_[i]->Steal());
    }
    UG_ASSIGN_OR_RETURN(Buffers buffers, variant.program->Run(arguments_, variant.num_results));
    int64_t state = 1;
    if (module.returns_state()) {
      UG_RETURN_IF_ERROR(
          buffers.back()->CopyToHost(reinterpret_cast<std::byte*>(&state), sizeof state));
    }
    size_t next = 0;
    for (size_t i = 0; state > 0 && i < module.results.size(); ++i) {
      const hlo::Item& form = module.results[i];
      Outputs tensors;
      for (const hlo::Item* level = &form; level != nullptr; ++next) {
        tensors.push_back(
            device_.Adopt({level->value.dtype, level->value.dims}, std::move(buffers[next])));
        level = level->rows.empty() ? nullptr : level->rows.data();
      }
      outputs.push_back(form.list ? ListStorage::ToTensor(New<DeviceList>(form, std::move(tensors)),
                                                          graph_.spec(graph_.results[i]))
                                  : std::move(tensors[0]));
    }
    return state;
  }

  const Graph& graph_;
  const Target& target_;
  Device& device_;
  Evaluator& evaluator_;
  const Inputs inputs_;

  std::vector<const Buffer*> arguments_;
  size_t num_placed_ = 0;  // Those of them that are the inputs'.
  Outputs copies_;
  Outputs consumed_;
};

}  // namespace

Status RunPart(const Graph& graph, const Target& target, Evaluator& evaluator, Inputs inputs,
               Outputs& outputs) {
  return PartRun(graph, target, evaluator, inputs).Run(outputs);
}

}  // namespace ug::pjrt
