#include "core/function/function.h"

#include <algorithm>
#include <thread>

#include "core/context/expr.h"
#include "core/function/call.h"
#include "core/function/surroundings.h"
#include "core/platform/stack.h"

namespace ug {
namespace {

void FindHeldFunctions(const Graph& graph, std::vector<const Function*>& found) {
  for (const Node& node : graph.nodes) {
    for (int i = 0; i < node.op.def().attrs.size(); ++i) {
      const Attr& attr = node.op.attr_at(i);
      if (attr.kind() != AttrKind::kObject) continue;
      if (const Graph* inner = SubgraphAt(node.op, i)) FindHeldFunctions(*inner, found);
      if (const auto* held = dynamic_cast<const Function*>(attr.object())) found.push_back(held);
    }
  }
}

}  // namespace

struct Function::Traced final : Object {
  Traced(Closure traced, const Runtime* runtime)
      : closure(std::move(traced)),
        signature(ParameterSpecs(*closure.graph)),
        call(CallOf(closure.graph, runtime)) {
    signature.resize(signature.size() - closure.captures.size());
    for (const TensorRef& capture : closure.captures) {
      const ug::Trace* owner = capture->trace();
      if (owner != nullptr && (within == nullptr || within->Encloses(owner))) within = owner;
    }
    FindHeldFunctions(*closure.graph, held);
  }

  bool HoldsRetired() const {
    return std::ranges::any_of(held, [](const Function* f) { return f->uses_as_gradient_ == 0; });
  }
  bool Expired() const { return within != nullptr && !within->open; }
  bool Serves(const Context& context, Inputs inputs) const {
    return std::ranges::equal(signature, inputs, {}, {}, &Tensor::spec) &&
           (within == nullptr || (within->open && within->Encloses(context.trace())));
  }

  const std::thread::id thread = std::this_thread::get_id();  // That traced it.
  const Closure closure;
  std::vector<TensorSpec> signature;
  const Op call;
  const ug::Trace* within = nullptr;  // The innermost trace that it captured a tensor of.
  std::vector<const Function*> held;  // By the graph.
  std::string key;
  Note note;
};

Function::Function(std::string name, int num_outputs, Model model, bool traces,
                   const Runtime* runtime, Parts parts)
    : Function(
          std::move(name), num_outputs,
          KeyedModel([model = std::move(model)](Context& context, const std::string& /*key*/,
                                                Inputs inputs, Outputs& outputs, Note& /*note*/) {
            return model(context, inputs, outputs);
          }),
          traces, runtime, parts) {}

Function::Function(std::string name, int num_outputs, KeyedModel model, bool traces,
                   const Runtime* runtime, Parts parts)
    : name_(std::move(name)),
      num_outputs_(num_outputs),
      model_(std::move(model)),
      traces_(traces),
      runtime_(runtime),
      parts_(parts) {}

Function::Function(const Function& function, std::string key)
    : name_(function.name_),
      num_outputs_(function.num_outputs_),
      traces_(function.traces_),
      runtime_(function.runtime_),
      fixed_(function.fixed_),
      base_(&function.base()),
      key_(std::move(key)),
      parts_{base_.get()} {}

Function::Function(Closure closure, const Runtime* runtime)
    : name_(closure.graph->name),
      num_outputs_(static_cast<int>(closure.graph->results.size())),
      traces_(true),
      runtime_(runtime),
      fixed_(New<Traced>(std::move(closure), runtime)) {}

Function::~Function() = default;

Function::UseAsGradient::UseAsGradient(Ref<const Function> backward)
    : backward_(std::move(backward)) {
  ++backward_->uses_as_gradient_;
}

Function::UseAsGradient::~UseAsGradient() {
  static constinit std::atomic<uint64_t> walks = 0;
  if (backward_ && --backward_->uses_as_gradient_ == 0 && !backward_->unique()) {
    backward_->BreakCycles(++walks, 0);
  }
}

void Function::BreakCycles(uint64_t walk, int depth) const {
  // No call goes deeper than this.
  if (depth > kMaxCallDepth) return;
  {
    const std::lock_guard lock(mutex_);
    if (std::exchange(last_walk_, walk) == walk) return;
  }
  // One at a time: this may not allocate, and a trace has to die after the lock is released.
  while (true) {
    Ref<const Traced> dropped;
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(cache_, [](const auto& t) { return t->HoldsRetired(); });
    if (found == cache_.end()) break;
    dropped = std::move(*found);
    cache_.erase(found);
  }
  for (const Function* part : parts_) {
    if (part != nullptr) part->BreakCycles(walk, depth + 1);
  }
}

const Closure* Function::fixed() const { return fixed_ ? &fixed_->closure : nullptr; }

Status Function::Call(Context& context, Inputs inputs, Outputs& outputs, Note* note) const {
  if (!traces_) {
    Note unwanted;
    return CallOpByOp(context, inputs, outputs, note != nullptr ? *note : unwanted);
  }
  UG_ASSIGN_OR_RETURN(const Ref<const Traced> traced, TraceFor(context, inputs));
  if (note != nullptr) *note = traced->note;
  return context.Execute(traced->call, WithCaptures(inputs, traced->closure), outputs);
}

Status Function::RunModel(Context& context, Inputs inputs, Outputs& outputs, Note& note) const {
  const CallLevel level;
  UG_RETURN_IF_ERROR(level.Check(name_));
  return base().model_(context, key_, inputs, outputs, note);
}

Status Function::CallOpByOp(Context& context, Inputs inputs, Outputs& outputs, Note& note) const {
  Outputs arguments(inputs.begin(), inputs.end());
  for (TensorRef& argument : arguments) UG_RETURN_IF_ERROR(Refresh(context, argument));
  UG_RETURN_IF_ERROR(RunModel(context, Borrow(arguments), outputs, note));
  for (TensorRef& output : outputs) UG_RETURN_IF_ERROR(Refresh(context, output));
  return OkStatus();
}

StatusOr<Ref<const Function::Traced>> Function::TraceFor(Context& outer, Inputs inputs) const {
  if (fixed_) {
    UG_RETURN_IF_ERROR(CheckArguments(name_, fixed_->signature, inputs));
    return fixed_;
  }
  if (Ref<const Traced> known = base().Find(outer, key_, inputs)) return known;

  // A trace cannot be resumed. If a deadline ended it, no call with that deadline could succeed.
  UG_RETURN_IF_ERROR(outer.evaluator().Poll());
  const auto surroundings = New<Surroundings>(outer.trace(), *outer.evaluator().WithoutDeadlines());
  Note note;
  const auto body = [&](Context& builder, Inputs parameters, Outputs& results) {
    return RunModel(builder, parameters, results, note);
  };
  UG_ASSIGN_OR_RETURN(Closure closure, TraceBody(*surroundings, name_, SpecsOf(inputs), body));
  Ref<Traced> traced = New<Traced>(std::move(closure), runtime_);
  traced->key = key_;
  traced->note = std::move(note);
  return base().Keep(traced, outer, inputs);
}

Ref<const Function::Traced> Function::Find(const Context& outer, const std::string& key,
                                           Inputs inputs) const {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      cache_, [&](const auto& entry) { return entry->key == key && entry->Serves(outer, inputs); });
  if (found == cache_.end()) return nullptr;
  std::rotate(cache_.begin(), found, found + 1);
  return cache_.front();
}

Ref<const Function::Traced> Function::Keep(const Ref<const Traced>& traced, const Context& outer,
                                           Inputs inputs) const {
  // Dropping a graph may run a user's destructor, so the old list dies after the lock is released.
  std::vector<Ref<const Traced>> kept = {traced};
  const std::lock_guard lock(mutex_);
  if (last_walk_ != 0 && traced->HoldsRetired()) return traced;
  for (const Ref<const Traced>& entry : cache_) {
    // Threads that traced at once share the first trace, and so what is compiled from it. One of
    // this thread is from a call within the model, which may have computed something else.
    const bool rival = entry->thread != traced->thread && entry->key == traced->key;
    if (rival && entry->Serves(outer, inputs)) return entry;
    if (kept.size() < kMaxTraces && !entry->Expired()) kept.push_back(entry);
  }
  cache_.swap(kept);
  return traced;
}

StatusOr<Closure> Function::Trace(Context& outer, absl::Span<const TensorSpec> signature) const {
  Outputs outlines;
  for (const TensorSpec& spec : signature) outlines.push_back(Tensor::Over(spec, nullptr, nullptr));
  UG_ASSIGN_OR_RETURN(const Ref<const Traced> traced, TraceFor(outer, Borrow(outlines)));
  return traced->closure;
}

}  // namespace ug
