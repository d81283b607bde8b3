#include "core/context/registry.h"

#include <deque>

#include "core/context/inference.h"
#include "core/platform/fork.h"
#include "core/tensor/hash_map.h"

namespace ug {
namespace {

void Derive(OpDef& def) {
  def.hash = HashName(def.name);
  for (AttrDef& attr : def.attrs) attr.hash = HashName(attr.name);
  for (int i = 0; i < def.inputs.size(); ++i) {
    InputDef& input = def.inputs[i];
    if (input.list) def.list_input = i;
    if (input.type_attr.empty() || (input.list && input.count_attr.empty())) continue;
    const int first =
        std::ranges::find(def.inputs, input.type_attr, &InputDef::type_attr) - def.inputs.begin();
    if (first < i || input.list) input.same_dtype_as = first;
  }
}

class Registry {
 public:
  static Registry& Get() {
    // Never destroyed: threads and handles may outlive static destructors.
    static Registry& registry = *new Registry;
    return registry;
  }

  StatusOr<const OpDef*> Add(OpDef def) {
    const std::lock_guard lock(mutex_);
    if (by_name_.contains(def.name)) {
      return absl::AlreadyExistsError(Message("an op named '", def.name, "' already exists"));
    }
    return Append(std::move(def));
  }

  const OpDef* Find(std::string_view name) {
    const std::lock_guard lock(mutex_);
    const auto found = by_name_.find(name);
    return found == by_name_.end() ? nullptr : found->second;
  }

  std::vector<const OpDef*> All() {
    const std::lock_guard lock(mutex_);
    std::vector<const OpDef*> all;
    all.reserve(defs_.size());
    for (const OpDef& def : defs_) all.push_back(&def);
    return all;
  }

 private:
  Registry() {
    for (OpDef& def : BuiltinOps()) Append(std::move(def));
  }

  const OpDef* Append(OpDef def) {
    Derive(def);
    def.index = static_cast<int>(defs_.size());
    by_name_.ReserveOne();
    const OpDef& stored = defs_.emplace_back(std::move(def));
    return by_name_[stored.name] = &stored;
  }

  Mutex mutex_;
  std::deque<OpDef> defs_;
  HashMap<std::string_view, const OpDef*> by_name_;
};

}  // namespace

StatusOr<const OpDef*> RegisterOp(OpDef def) { return Registry::Get().Add(std::move(def)); }

const OpDef* FindOp(std::string_view name) { return Registry::Get().Find(name); }

std::vector<const OpDef*> AllOps() { return Registry::Get().All(); }

const OpDef& BuiltinOp(const char* name) {
  if (const OpDef* def = FindOp(name)) return *def;
  auto* missing = new OpDef{.name = name, .index = INT32_MAX};
  missing->inputs.push_back({.name = "inputs", .dtypes = kAnyDType, .list = true});
  missing->infer = [](Inference& s) { return s.Error("this op is not registered"); };
  Derive(*missing);
  return *missing;
}

}  // namespace ug
