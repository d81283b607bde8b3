// The language that op records are written in:
//
//   ops.Unary("Tan", kFloats, "The tangent.").Gradient(kOutputs, [](Backward& b) {
//     return Chain(b.upstream(), 1 + Square(b.output()));
//   });
//
// Names of ops, inputs, outputs and attributes are those of tf.raw_ops: export relies on them.

#ifndef UNIGRAD_CORE_CONTEXT_OP_BUILDER_H_
#define UNIGRAD_CORE_CONTEXT_OP_BUILDER_H_

#include <deque>
#include <initializer_list>
#include <utility>
#include <vector>

#include "core/context/algebra.h"
#include "core/context/backward.h"
#include "core/context/bounds.h"
#include "core/context/inference.h"

namespace ug {

using ShapeRule = Status (*)(Inference&);
// The gradient for one input, or an absent Expr. It is called only if that input is wanted.
using InputRule = Expr (*)(Backward&);

class OpBuilder {
 public:
  explicit OpBuilder(OpDef& def) : def_(def) {}
  OpDef& def() { return def_; }

  OpBuilder& Input(const char* name, DTypeSet dtypes, const char* type_attr = "T");
  // An input that gets no gradient: indices, axes, sizes, labels, conditions.
  OpBuilder& Index(const char* name, const char* type_attr, DTypeSet dtypes = kIndices);
  // One or more tensors of one dtype, or with an empty `count_attr` any number of any dtypes.
  OpBuilder& InputList(const char* name, DTypeSet dtypes, const char* type_attr = "T",
                       const char* count_attr = "N");
  OpBuilder& Output(const char* name, const char* type_attr = "");
  // Also declares `count_attr`, if there is one.
  OpBuilder& OutputList(const char* name, const char* count_attr = "");

  // An attribute with a default, or with a kind alone a required one.
  OpBuilder& Attribute(const char* name, Attr default_value);
  OpBuilder& Attribute(const char* name, AttrKind kind);
  // Each limits the attribute declared last.
  OpBuilder& OneOf(std::initializer_list<const char*> choices);
  OpBuilder& OneOf(DTypeSet dtypes);

  // The parameters of the typed C wrapper UG_<Op>, between the context and the status. They never
  // change once released. The default is all inputs, then all attributes; "-" means no wrapper.
  //   name         a tensor, a list (pointer and count) or an attribute
  //   name[]       an integer input given as a C array and a count
  //   name[][2]    the same in pairs, such as paddings
  //   name:int     an integer input given as a C integer
  //   alias=name   any of these, under another name in C
  //   ... -> name  at the end: of several outputs, return this one only
  OpBuilder& Wrapper(const char* parameters);

  OpBuilder& Infer(ShapeRule rule);
  OpBuilder& Stateful();
  // Marks the op elementwise and, unless it has one, gives it the shape rule that broadcasts.
  OpBuilder& Elementwise();
  // The other kinds, and more of what passes may rely on: see the fields of OpDef.
  OpBuilder& Kind(OpKind kind);
  OpBuilder& Reduces(Reduction reduction);
  OpBuilder& Copies(Routing routing);  // These two include Routes.
  OpBuilder& View(LocateRule rule, Routing routing);
  OpBuilder& Commutative();
  OpBuilder& Linear();
  OpBuilder& Stacked(std::initializer_list<int> core_ranks);
  OpBuilder& IndexedBy(int input);
  OpBuilder& Partial(DTypeSet dtypes);

  // One rule for each differentiable input, in order. For an elementwise op a rule gives the
  // broadcast gradient, which is then summed down to the input's shape.
  OpBuilder& Gradient(Reads reads, InputRule first, InputRule second = nullptr,
                      InputRule third = nullptr);
  // One rule that calls Backward::Add for every input that it has a gradient for.
  OpBuilder& Gradients(Reads reads, void (*rule)(Backward&));
  OpBuilder& NotDifferentiable();

  // For an op whose batching or forward rule does not follow from the marks above.
  OpBuilder& BatchedBy(void (*rule)(Batching&));
  OpBuilder& ForwardBy(void (*rule)(Forward&));
  // For telling exact zeros from slopes that vanish: see the fields of OpDef.
  OpBuilder& Routes(Routing routing);
  OpBuilder& Reach(ReachRule rule);
  OpBuilder& Bounded(BoundsRule rule);
  OpBuilder& Steep(SteepRule rule);

  // Defines the op by others: the one output, or all through Expansion::Output. With a shape rule
  // it stays one node in a trace and on export, so only an op that TensorFlow has may have one.
  OpBuilder& Composite(Expr (*expand)(Expansion&));
  OpBuilder& Composite(void (*expand)(Expansion&));

 private:
  OpDef& def_;
};

class OpList {
 public:
  // `summary` is a sentence or two for the header and the op reference. An op whose name starts
  // with '_' is internal, and has no wrapper.
  OpBuilder Add(const char* name, const char* summary);
  // Elementwise y = f(x) and z = f(x, y), with the dtype of the inputs.
  OpBuilder Unary(const char* name, DTypeSet dtypes, const char* summary, const char* input = "x",
                  const char* output = "y");
  OpBuilder Binary(const char* name, DTypeSet dtypes, const char* summary, const char* first = "x",
                   const char* second = "y", const char* output = "z");
  // One tensor over the axes that a second names, which `keep_dims` keeps with size 1.
  OpBuilder OverAxes(const char* name, DTypeSet dtypes, const char* summary);

  // Lets an op of any family take complex numbers where it takes floats. Without `by_parts` its
  // kernel or expansion must serve them. Its gradient rule always must.
  void AlsoComplex(const char* name, Expr (*by_parts)(Expansion&) = nullptr);

  std::deque<OpDef> Take() &&;

 private:
  std::deque<OpDef> defs_;
  std::vector<std::pair<const char*, Expr (*)(Expansion&)>> complex_forms_;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_CONTEXT_OP_BUILDER_H_
