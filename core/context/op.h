// An op's record in the registry (OpDef), and one use of it with attribute values (Op).

#ifndef UNIGRAD_CORE_CONTEXT_OP_H_
#define UNIGRAD_CORE_CONTEXT_OP_H_

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/reduction.h"
#include "core/base/status.h"
#include "core/context/attr.h"
#include "core/tensor/layout.h"
#include "core/tensor/tensor.h"

namespace ug {

class Backward;
class Batching;
class Bounds;
class Context;
class Evaluator;
class Expansion;
class Expr;
class Forward;
class Inference;
class Op;
struct Interval;
struct Recording;

struct InputDef {
  std::string name;
  DTypeSet dtypes;
  // TensorFlow's attribute for the dtype ("T", "Tidx"). Inputs that share one must agree. Empty
  // where there is none.
  std::string type_attr;
  // A list takes all inputs that the others leave. It counts into `count_attr` ("N"); without one
  // its tensors may differ in dtype, and `type_attr` lists them.
  bool list = false;
  std::string count_attr;
  bool differentiable = true;
  int same_dtype_as = -1;  // The first input with the same `type_attr`.
};

struct OutputDef {
  std::string name;
  // A list is the only output. The int attribute `count_attr` says how long it is. Without one it
  // is as long as the inputs, unless the op holds a graph or function that decides.
  bool list = false;
  std::string count_attr;
  // TensorFlow's attribute for the dtype ("Tout"), where that follows from the inputs.
  std::string type_attr;
};

struct AttrDef {
  std::string name;
  uint64_t hash = 0;
  AttrKind kind = AttrKind::kUnset;
  Attr default_value;                // Unset if the attribute is required.
  std::vector<std::string> choices;  // For a string; empty allows any.
  DTypeSet dtypes = kAnyDType;       // For a dtype.
};

// The elements that a gradient rule reads, by position; the last bit stands for all later ones.
// A rule may always ask for dtypes and shapes.
struct Reads {
  uint32_t inputs = ~0U;
  uint32_t outputs = ~0U;

  friend constexpr Reads operator|(Reads a, Reads b) {
    return {a.inputs | b.inputs, a.outputs | b.outputs};
  }
};
inline constexpr Reads kNothing{0, 0};
inline constexpr Reads kInputs{~0U, 0};
inline constexpr Reads kOutputs{0, ~0U};
constexpr Reads InputAt(int i) { return {1U << i, 0}; }
constexpr Reads OutputAt(int i) { return {0, 1U << i}; }

// What a gradient rule does with the elements of its upstream gradient. From this a sweep tells
// which zeros of a gradient are exact: see core/transforms/reverse/reach.h.
enum class Routing {
  kScales,      // Multiplies them by slopes.
  kMoves,       // Only copies and adds them, and every element of an input gets some.
  kSelects,     // The same, but an element of an input may get none.
  kMultiplies,  // Sums their products with the elements of the other input.
  kDelegates,   // Hands them to the sweep of a graph, together with their reach.
};

// What an op does with the elements of its inputs. A pass or a transform asks for this, not for a
// name, so that one rule serves every op of a kind.
enum class OpKind {
  kOther,
  kParameter,
  kConstant,
  kElementwise,  // An element of the one output depends on its match in each broadcast input.
  kReduction,    // Combines the elements of input 0 along the axes that input 1 names.

  // The output is input 0 itself, ...
  kIdentity,
  kReshape,  // ... in another shape,
  kView,     // ... or through other strides, which `locate` gives.

  kCopy,        // Each element of an output is zero or a copy of one of a differentiable input.
  kReplace,     // The output is input 0 with a part replaced, ...
  kAccumulate,  // ... or added to.

  // These hold the graphs that they run: "f"; "cond" and "body"; "then_branch" and "else_branch".
  kCall,
  kLoop,
  kBranch,
};

// It reads only the shape of input 0 and the elements of the others, so a compiler can ask.
using LocateRule = Layout (*)(const Op&, Inputs, const Shape& output);
// Which elements of input `i` the upstream gradient reaches; absent for all. The result broadcasts
// to the input, or for an elementwise op to the output.
using ReachRule = Expr (*)(Backward&, int i);
using BoundsRule = Interval (*)(const Bounds&);
using SteepRule = bool (*)(const Bounds&);

inline constexpr int kUnstacked = -1;

struct OpDef {
  std::string name;
  uint64_t hash = 0;
  int index = 0;  // Position in the registry, which backends index their kernels by.
  std::string summary;
  std::vector<InputDef> inputs;
  int list_input = -1;  // The one of them that is a list.
  std::vector<OutputDef> outputs;
  std::vector<AttrDef> attrs;
  std::string wrapper;  // See OpBuilder::Wrapper.

  OpKind kind = OpKind::kOther;
  Reduction reduction = Reduction::kSum;
  LocateRule locate = nullptr;
  bool commutative = false;
  // Whether the outputs are linear in all the differentiable inputs together.
  bool linear = false;
  // For an op on stacks of vectors or matrices: how many of each input's last axes one problem has.
  // The axes before them are the batch, alike in all inputs and outputs. kUnstacked is for an input
  // that serves the whole batch.
  std::vector<int> core_ranks;
  // What the shape rule cannot see, so that a run may fail: the input that holds indices, and the
  // dtypes in which some operands have no result, such as a zero divisor.
  int indices = -1;
  DTypeSet partial;
  // Never folded, merged, hoisted, reordered, recomputed or dropped from a function.
  bool stateful = false;
  // States that nothing flows back. An op with neither this nor a rule fails on a wanted path.
  bool not_differentiable = false;
  // Added by a user; export names it.
  bool custom = false;
  Reads reads;
  Routing routing = Routing::kScales;
  ReachRule reach = nullptr;    // Where `routing` does not say enough.
  BoundsRule bounds = nullptr;  // The interval that holds the output.
  SteepRule steep = nullptr;    // Whether a slope may be infinite or NaN, for finite inputs.

  std::function<Status(Inference&)> infer;
  std::function<void(Backward&)> gradient;
  // For the few ops whose forward or batching rule does not follow from the rest of the record.
  std::function<void(Forward&)> forward;
  std::function<void(Batching&)> batch;
  // A composite: the ops that it stands for. Without `gradient` a tape records those, and without
  // `infer` a trace does.
  std::function<void(Expansion&)> expand;
  // What it stands for on complex numbers, in the place of its kernel or `expand`: see complex.h.
  Expr (*by_parts)(Expansion&) = nullptr;
  // For a composite with a gradient rule: whether a tape over `context` records the expansion.
  bool (*records_expansion)(Context& context, const Op&) = nullptr;
  // Lets a tape run a stand-in that also returns what the backward pass will need.
  std::function<Status(Recording&)> record;
  // The kernel of an op that no backend knows.
  std::function<Status(Evaluator& evaluator, const Op&, Inputs, Outputs&)> evaluate;

  bool source() const { return kind == OpKind::kParameter || kind == OpKind::kConstant; }
  bool elementwise() const { return kind == OpKind::kElementwise; }
  bool reshapes() const { return kind == OpKind::kIdentity || kind == OpKind::kReshape; }
  bool views() const { return reshapes() || kind == OpKind::kView; }
  // Whether it only puts elements elsewhere, and so does the same for every dtype.
  bool moves() const { return views() || kind == OpKind::kCopy || kind == OpKind::kReplace; }
  bool updates() const { return kind == OpKind::kReplace || kind == OpKind::kAccumulate; }
  bool control_flow() const { return kind == OpKind::kLoop || kind == OpKind::kBranch; }
  bool runs_graph() const { return kind == OpKind::kCall || control_flow(); }
  // Whether a reader may take the input for the output, under a tape too.
  bool transparent() const { return kind == OpKind::kIdentity && !not_differentiable; }

  // The declared input that position `i` of `count` flattened inputs belongs to.
  const InputDef& InputFor(int i, int count) const {
    if (list_input < 0 || i < list_input) return inputs[i];
    const int shifted = i - (count - static_cast<int>(inputs.size()));
    return inputs[shifted > list_input ? shifted : list_input];
  }
};

struct NamedAttr {
  Name name;
  Attr value;
};
using NamedAttrs = std::initializer_list<NamedAttr>;

inline constexpr int kAnyDevice = -1;

class Op {
 public:
  explicit Op(const OpDef& def) : def_(&def) {}
  Op(const OpDef& def, NamedAttrs attrs);

  const OpDef& def() const { return *def_; }
  const std::string& type() const { return def_->name; }
  bool Is(OpKind kind) const { return def_->kind == kind; }
  // For a pattern of particular ops, or a format's spelling of one.
  bool Is(Name type) const { return def_->hash == type.hash; }

  // An attribute that the record does not have reads as unset: false, 0.
  const Attr& attr(Name name) const;
  const Attr& attr_at(int i) const {
    return attrs_.empty() ? def_->attrs[i].default_value : attrs_[i];
  }
  bool Bool(Name name) const { return attr(name).Bool(); }
  int64_t Int(Name name) const { return attr(name).Int(); }
  double Float(Name name) const { return attr(name).Float(); }
  DType Type(Name name) const { return attr(name).Type(); }
  const std::string& String(Name name) const { return attr(name).String(); }
  const Dims& Ints(Name name) const { return attr(name).Ints(); }

  // For the library's own use: the record has the attribute, and of this kind.
  Op& Set(Name name, Attr value);
  void SetAt(int i, Attr value);
  // For a name and value from outside.
  Status SetChecked(std::string_view name, Attr value);
  // Takes over the attributes that `other` has by the same name.
  Op& CopyAttrs(const Op& other);

  // The device that runs the op: see device.h.
  int device() const { return device_; }
  void set_device(int device) { device_ = device; }
  // The name that a trace gives the node. If it is empty or ends in '/', the op's type follows.
  std::string_view name() const { return name_ ? name_->value : std::string_view(); }
  void set_name(std::string name) { name_ = Share(std::move(name)); }

  // INVALID_ARGUMENT, with the op's type in front.
  template <typename... Parts>
  Status Error(const Parts&... parts) const {
    return InvalidArgument(type(), ": ", parts...);
  }

  // Whether the op is custom or holds a graph or function. It may then run a user's callback, whose
  // status must reach the caller unchanged.
  bool CallsOut() const;

  // The same record and attributes, wherever it runs and whatever its name.
  bool SameAs(const Op& other) const;

 private:
  const OpDef* def_;
  absl::InlinedVector<Attr, 2, PoolAllocator<Attr>> attrs_;  // Empty while all are defaults.
  Shared<std::string> name_;
  int device_ = kAnyDevice;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_OP_H_
