// The C functions behind one Function: one for each structure of its inputs and outputs.

#ifndef UNIGRAD_CPP_INSTANCES_H_
#define UNIGRAD_CPP_INSTANCES_H_

#include <algorithm>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "unigrad/cpp/callback.h"

namespace unigrad {

namespace detail {

class Instances {
 public:
  using Maker = std::function<Owned<UG_Function>(const Layout& inputs, const Layout& outputs)>;
  using Action = std::function<void(UG_Function*, const Layout& outputs)>;

  // `fixed` says that `guess` is the only layout that the outputs can have.
  Instances(Maker make, Layout guess, bool fixed)
      : make_(std::move(make)), guess_(std::move(guess)), fixed_(fixed) {}

  // Applies `action` to the function for these inputs.
  void Use(const Flat& inputs, const Action& action) {
    const std::vector<int64_t> signature = fixed_ ? std::vector<int64_t>() : Signature(inputs);
    const std::shared_ptr<const Instance> known = Find(inputs.layout, signature);
    Learn(known ? known->outputs : guess_, [&](const Layout& outputs) {
      if (known && known->outputs == outputs) return action(known->function.get(), outputs);
      Instance made{inputs.layout, signature, outputs, make_(inputs.layout, outputs)};
      action(made.function.get(), outputs);
      Keep(std::make_shared<const Instance>(std::move(made)));
    });
  }

 private:
  // As many as a C function keeps traces.
  static constexpr size_t kMostInstances = 64;

  struct Instance {
    Layout inputs;
    std::vector<int64_t> signature;  // Dtypes and shapes, from which `outputs` may follow.
    Layout outputs;
    Owned<UG_Function> function;
  };

  static std::vector<int64_t> Signature(const Flat& inputs) {
    std::vector<int64_t> numbers;
    for (const Tensor& input : inputs.tensors) {
      numbers.insert(numbers.end(), {UG_TensorType(input.get()), input.rank()});
      for (int axis = 0; axis < input.rank(); ++axis) numbers.push_back(input.dim(axis));
    }
    return numbers;
  }

  std::shared_ptr<const Instance> Find(const Layout& inputs,
                                       const std::vector<int64_t>& signature) {
    const std::lock_guard lock(mutex_);
    for (auto at = recent_.begin(); at != recent_.end(); ++at) {
      if (!((*at)->inputs == inputs && (*at)->signature == signature)) continue;
      std::rotate(recent_.begin(), at, at + 1);
      return recent_.front();
    }
    return nullptr;
  }

  void Keep(std::shared_ptr<const Instance> instance) {
    std::shared_ptr<const Instance> oldest;  // Dies after the lock is released.
    const std::lock_guard lock(mutex_);
    recent_.insert(recent_.begin(), std::move(instance));
    if (recent_.size() <= kMostInstances) return;
    oldest = std::move(recent_.back());
    recent_.pop_back();
  }

  const Maker make_;
  const Layout guess_;
  const bool fixed_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Instance>> recent_;
};

}  // namespace detail

}  // namespace unigrad

#endif  // UNIGRAD_CPP_INSTANCES_H_
