// The op table. A file FAMILY_rows.cc holds rows, each one call of one op:
//
//   UG_OP_ROWS(rows) {
//     for (const Sizes& shape : kShapes) {
//       rows.Add("Log", {Floats(shape, 0.1, 9)}).Each([](double x) { return std::log(x); });
//     }
//     rows.Add("Sub", {Floats({2, 1}), Floats({3})}).Each([](double x, double y) { return x - y;
//     }); rows.Add("Less", {I32({2}, {1, 5}), I32(3)}).Gives(Bools({2}, {1, 0})); rows.Add("Sum",
//     {Floats({4, 70}), Ints({1})}, {{"keep_dims", true}}).Reference(PlainSum); rows.Add("Relu",
//     {F64({2}, {0, 3})}).Gives(F64({2}, {0, 3})).Gradient({F64({2}, {0, 1})}); rows.Add("AddV2",
//     {Floats({2}), Floats({3})}).Fails("[2]");
//   }
//
// A row is checked in every mode of tests/harness/modes.h, in float64 and again in float32:
//  - its values, against the reference;
//  - its gradients of orders 1 and 2, against finite differences; for an op that is not
//    differentiable, that they are zero;
//  - its batching against a loop, and its forward mode against reverse mode: eagerly, and in one
//    of the other modes;
//  - its shape rule: what a trace infers must cover the real result, and must be all of it where
//    shapes and indices are known.
//
// `ops_test --gtest_filter='*/Sum'` runs the rows of one op.

#ifndef UNIGRAD_TESTS_CORE_OPS_ROWS_H_
#define UNIGRAD_TESTS_CORE_OPS_ROWS_H_

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tests/harness/model.h"

namespace ug::test {

using harness::Array;
using harness::Arrays;
using harness::CountOf;
using harness::Filled;
using harness::Sizes;
using Values = std::vector<double>;

// A scalar, nothing, more than one vector with a tail, and enough elements for several threads.
extern const Sizes kShapes[4];

// Given elements. In a row's float32 run its float64 inputs and results become float32.
Array F64(Sizes shape, Values values);
Array F32(Sizes shape, Values values);
Array I32(Sizes shape, Values values);
Array I64(Sizes shape, Values values);
Array U8(Sizes shape, Values values);
Array Bools(Sizes shape, Values values);
// Scalars, and an int32 vector such as a shape or axes.
Array F64(double value);
Array I32(double value);
Array I64(double value);
Array Ints(const Values& values);

// An input: given elements, or ones that are drawn from [low, high), the same in every run.
struct Operand {
  Operand(Array given) : array(std::move(given)) {}

  Array array;
  double low = 0;
  double high = 0;  // Equal to `low` if the elements are given.
};
// Drawn floats are spread evenly, so none ties with another or sits on a kink at a round number.
Operand Floats(Sizes shape, double low = -2, double high = 2);
// Of any dtype; Drawn(UG_BOOL, shape, 0, 2) gives a mask.
Operand Drawn(UG_DataType dtype, Sizes shape, double low, double high);

// From the inputs to the results, or to the leading ones.
using ReferenceFunction = std::function<Arrays(const Arrays& inputs)>;

struct Row {
  // Each row says what to expect with one of these.
  Row& Gives(Array result);
  Row& Gives(Arrays results);
  Row& Reference(ReferenceFunction function);
  // Element by element over the broadcast inputs. The result has `dtype`, or that of the last
  // input.
  Row& Each(std::function<double(double)> function, UG_DataType dtype = 0);
  Row& Each(std::function<double(double, double)> function, UG_DataType dtype = 0);
  Row& Each(std::function<double(double, double, double)> function, UG_DataType dtype = 0);
  // In every mode; eagerly, with `part` in the message.
  Row& Fails(std::string part, UG_Code code = UG_INVALID_ARGUMENT);

  // In place of finite differences, at a kink, tie or infinity: the gradients of the sum of the
  // float results, for the leading inputs. `{}` skips an input.
  Row& Gradient(Arrays gradients);
  Row& NoGradientCheck();
  // Finite differences leave this input alone: it is a float that must stay a whole number, or one
  // whose derivative is documented to be NaN.
  Row& Fixed(int input);
  bool IsFixed(size_t input) const { return input < 32 && (fixed_inputs >> input & 1) != 0; }
  // These inputs are complex. They and any complex result are written with a last axis of two
  // parts.
  Row& Paired(std::vector<int> inputs);
  // No float32 run, for a row whose dtypes or magnitudes matter.
  Row& AsWritten();
  // TensorFlow refuses these operands, or leaves the result undefined, so it is not asked.
  Row& NotInTensorFlow();
  // The result's shape depends on the elements of a float input, so a trace cannot know it.
  Row& DynamicShape();
  // Multiplies the tolerances. They are relative and absolute: for values 1e-12 in float64 and 1e-5
  // in float32, for finite differences 1e-6. State the reason beside it.
  Row& Looser(double factor);
  // The expected results and gradients are written to six digits, however small they are.
  Row& SixDigits();

  std::string op;
  std::vector<Operand> operands;
  harness::Attributes attributes;
  const char* file;
  int line;

  ReferenceFunction reference;
  UG_Code error_code = UG_OK;
  std::string error_part;
  Arrays stated_gradients;
  bool differences = true;
  std::optional<std::vector<int>> paired;
  uint32_t fixed_inputs = 0;  // A bit for each.
  bool as_written = false;
  bool in_tensorflow = true;
  bool dynamic_shape = false;
  bool six_digits = false;
  double slack = 1;
};

class Rows {
 public:
  Row& Add(std::string op, std::vector<Operand> operands, harness::Attributes attributes = {},
           const char* file = __builtin_FILE(), int line = __builtin_LINE());

  // The rows of all files.
  static const std::deque<Row>& All();
  static bool Register(void (*add)(Rows&));

 private:
  std::deque<Row> rows_;
};

// The row's op, from the inputs and to the results as they are written.
harness::Model ModelOf(const Row& row);
// The row's inputs, with the drawn elements filled in.
Arrays InputsOf(const Row& row);
// The dtypes that most rows are not written in.
inline constexpr UG_DataType kOtherDTypes[] = {UG_FLOAT16, UG_BFLOAT16, UG_INT8,   UG_INT16,
                                               UG_UINT8,   UG_UINT16,   UG_UINT32, UG_UINT64};
// The inputs with their floats, or else what has the first one's dtype, in `dtype`. Empty for a row
// that is large, fails, or has values that do not carry over.
Arrays InputsIn(UG_DataType dtype, const Row& row);
// Drawn elements. Those of one `position` never meet those of another.
Array Draw(const Operand& operand, int position);

}  // namespace ug::test

// Once in a file, inside namespace ug::test.
#define UG_OP_ROWS(rows)                                     \
  static void AddRows(Rows&);                                \
  static const bool kRowsAreAdded = Rows::Register(AddRows); \
  static void AddRows(Rows&(rows))

#endif  // UNIGRAD_TESTS_CORE_OPS_ROWS_H_
