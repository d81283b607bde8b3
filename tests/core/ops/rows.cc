#include "tests/core/ops/rows.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "unigrad/ops.h"
#include "unigrad/tensor.h"

namespace ug::test {
namespace {

std::vector<void (*)(Rows&)>& Families() {
  static std::vector<void (*)(Rows&)> families;
  return families;
}

// The element of `array` that broadcasting puts at flat `index` of `shape`.
double BroadcastAt(const Array& array, const Sizes& shape, int64_t index) {
  if (array.shape == shape) return array.values[index];
  int64_t offset = 0;
  int64_t stride = 1;
  auto size = shape.rbegin();
  for (auto own = array.shape.rbegin(); own != array.shape.rend(); ++own, ++size) {
    offset += index % *size % *own * stride;
    stride *= *own;
    index /= *size;
  }
  return array.values[offset];
}

ReferenceFunction Broadcasting(std::function<double(const double*)> function, UG_DataType dtype) {
  return [function = std::move(function), dtype](const Arrays& inputs) {
    Sizes shape;
    for (const Array& input : inputs) {
      const size_t rank = input.shape.size();
      if (shape.size() < rank) shape.insert(shape.begin(), rank - shape.size(), 1);
      for (size_t i = 0; i < rank; ++i) {
        if (input.shape[i] != 1) shape[shape.size() - rank + i] = input.shape[i];
      }
    }
    Array result = Filled(dtype != 0 ? dtype : inputs.back().dtype, shape, 0);
    Values x(std::max<size_t>(inputs.size(), 3));
    for (size_t i = 0; i < result.values.size(); ++i) {
      for (size_t j = 0; j < inputs.size(); ++j) x[j] = BroadcastAt(inputs[j], shape, i);
      result.values[i] = function(x.data());
    }
    return Arrays{result};
  };
}

}  // namespace

const Sizes kShapes[4] = {{}, {2, 0}, {3, 23}, {263, 257}};

Array F64(Sizes shape, Values values) { return {UG_FLOAT64, std::move(shape), std::move(values)}; }
Array F32(Sizes shape, Values values) { return {UG_FLOAT32, std::move(shape), std::move(values)}; }
Array I32(Sizes shape, Values values) { return {UG_INT32, std::move(shape), std::move(values)}; }
Array I64(Sizes shape, Values values) { return {UG_INT64, std::move(shape), std::move(values)}; }
Array U8(Sizes shape, Values values) { return {UG_UINT8, std::move(shape), std::move(values)}; }
Array Bools(Sizes shape, Values values) { return {UG_BOOL, std::move(shape), std::move(values)}; }
Array F64(double value) { return F64({}, {value}); }
Array I32(double value) { return I32({}, {value}); }
Array I64(double value) { return I64({}, {value}); }
Array Ints(const Values& values) { return I32({static_cast<int64_t>(values.size())}, values); }

Operand Drawn(UG_DataType dtype, Sizes shape, double low, double high) {
  Operand operand(Array{dtype, std::move(shape)});
  operand.low = low;
  operand.high = high;
  return operand;
}

Operand Floats(Sizes shape, double low, double high) {
  return Drawn(UG_FLOAT64, std::move(shape), low, high);
}

Array Draw(const Operand& operand, int position) {
  Array array = operand.array;
  if (operand.low == operand.high) return array;
  // A shuffled grid. Multiples of the golden ratio keep the grids of all positions apart.
  const double phase = std::fmod(0.3 + position * 0.6180339887498949, 1);
  const int64_t count = CountOf(array.shape);
  array.values.resize(count);
  double* values = array.values.data();
  std::minstd_rand random(position + 1);
  for (int64_t i = 0; i < count; ++i) {
    const double value = operand.low + (operand.high - operand.low) * (i + phase) / count;
    const int64_t place = random() % (i + 1);
    values[i] = values[place];
    values[place] = array.is_float() ? static_cast<float>(value) : std::floor(value);
  }
  return array;
}

harness::Model ModelOf(const Row& row) {
  harness::Model op = harness::OpModel(row.op, row.attributes);
  if (!row.paired) return op;
  return [op, paired = *row.paired](UG_Context* c, harness::Tensors in, UG_Status* s) {
    for (const int i : paired) {
      const harness::Tensors parts =
          harness::Execute(c, "Unpack", {{"num", 2}, {"axis", -1}}, {in[i]}, s);
      in[i] = parts.empty() ? nullptr : UG_Complex(c, parts[0], parts[1], s);
    }
    harness::Tensors out = op(c, in, s);
    for (UG_Tensor*& z : out) {
      if (UG_DataTypeIsComplex(UG_TensorType(z)) == 0) continue;
      UG_Tensor* const parts[] = {UG_Real(c, z, s), UG_Imag(c, z, s)};
      z = UG_Pack(c, parts, 2, -1, s);
    }
    return out;
  };
}

Row& Row::Paired(std::vector<int> inputs) {
  paired = std::move(inputs);
  return *this;
}

Arrays InputsOf(const Row& row) {
  Arrays inputs;
  for (const Operand& operand : row.operands) inputs.push_back(Draw(operand, inputs.size()));
  return inputs;
}

Row& Row::Gives(Array result) { return Gives(Arrays{std::move(result)}); }

Row& Row::Gives(Arrays results) {
  return Reference([results = std::move(results)](const Arrays&) { return results; });
}

Row& Row::Reference(ReferenceFunction function) {
  reference = std::move(function);
  return *this;
}

Row& Row::Each(std::function<double(double)> function, UG_DataType dtype) {
  return Reference(
      Broadcasting([f = std::move(function)](const double* x) { return f(x[0]); }, dtype));
}

Row& Row::Each(std::function<double(double, double)> function, UG_DataType dtype) {
  return Reference(
      Broadcasting([f = std::move(function)](const double* x) { return f(x[0], x[1]); }, dtype));
}

Row& Row::Each(std::function<double(double, double, double)> function, UG_DataType dtype) {
  return Reference(Broadcasting(
      [f = std::move(function)](const double* x) { return f(x[0], x[1], x[2]); }, dtype));
}

Row& Row::Fails(std::string part, UG_Code code) {
  error_part = std::move(part);
  error_code = code;
  return *this;
}

Row& Row::Gradient(Arrays gradients) {
  stated_gradients = std::move(gradients);
  return NoGradientCheck();
}

Row& Row::NoGradientCheck() {
  differences = false;
  return *this;
}

Row& Row::Fixed(int input) {
  fixed_inputs |= 1U << input;
  return *this;
}

Row& Row::NotInTensorFlow() {
  in_tensorflow = false;
  return *this;
}

Row& Row::AsWritten() {
  as_written = true;
  return *this;
}

Row& Row::DynamicShape() {
  dynamic_shape = true;
  return *this;
}

Row& Row::SixDigits() {
  six_digits = true;
  return *this;
}

Row& Row::Looser(double factor) {
  slack = factor;
  return *this;
}

Arrays InputsIn(UG_DataType dtype, const Row& row) {
  const auto is_large = [](const Operand& x) { return CountOf(x.array.shape) > 2000; };
  if (!row.reference || row.as_written || row.operands.empty() ||
      std::ranges::any_of(row.operands, is_large)) {
    return {};
  }
  Arrays inputs = InputsOf(row);
  const auto is_finite = [](const Array& array) {
    return std::ranges::all_of(array.values, [](double x) { return std::isfinite(x); });
  };
  const bool whole = UG_DataTypeIsFloat(dtype) == 0, has_sign = UG_DataTypeName(dtype)[0] != 'u';
  if (whole && !(std::ranges::all_of(inputs, is_finite) &&
                 std::ranges::all_of(row.reference(inputs), is_finite))) {
    return {};
  }
  const auto first_float = std::ranges::find_if(inputs, &Array::is_float);
  const UG_DataType data = (first_float != inputs.end() ? *first_float : inputs[0]).dtype;
  for (Array& input : inputs) {
    if (input.dtype != data) continue;
    input.dtype = dtype;
    for (double& x : input.values) {
      if (whole) x = std::fmod(std::ceil(has_sign ? x : std::abs(x)), 128);
    }
  }
  return inputs;
}

Row& Rows::Add(std::string op, std::vector<Operand> operands, harness::Attributes attributes,
               const char* file, int line) {
  return rows_.emplace_back(
      Row{std::move(op), std::move(operands), std::move(attributes), file, line});
}

const std::deque<Row>& Rows::All() {
  static const Rows all = [] {
    Rows rows;
    for (const auto add : Families()) add(rows);
    return rows;
  }();
  return all.rows_;
}

bool Rows::Register(void (*add)(Rows&)) {
  Families().push_back(add);
  return true;
}

}  // namespace ug::test
