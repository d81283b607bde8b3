// Writes MLIR text. Instructions take the generic form, which is the same in every release.

#ifndef UNIGRAD_BACKENDS_STABLEHLO_BUILDER_H_
#define UNIGRAD_BACKENDS_STABLEHLO_BUILDER_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "backends/stablehlo/facts.h"
#include "core/base/status.h"
#include "core/tensor/tensor.h"

namespace ug::hlo {

class Builder;

// A tensor in a program. All of its sizes are known.
struct Value {
  explicit operator bool() const { return builder != nullptr; }
  int rank() const { return static_cast<int>(dims.size()); }
  int64_t size() const { return Shape(dims).size(); }
  // "%7" and "tensor<2x3xf32>".
  std::string Name() const { return Message("%", id); }
  std::string Type() const;

  Builder* builder = nullptr;
  int id = -1;
  DType dtype = DType::kInvalid;
  Dims dims;
  Fact fact;
};
using Values = std::vector<Value>;

// Whether values of the dtype have facts.
inline bool IsWhole(DType dtype) { return !IsInexact(dtype); }

class Builder {
 public:
  // A value that nothing defines yet: a parameter, or a result for Emit.
  Value Declare(DType dtype, const Dims& dims);
  // One for each, of the same type.
  Values DeclareLike(const Values& values);

  // `attributes` go between braces, and `regions` are from Region, with commas between.
  void Emit(const Values& results, const std::string& op, const Values& operands,
            const std::string& attributes = "", const std::string& regions = "");
  // The same for an op of the stablehlo dialect with one result.
  Value Emit(const char* op, const Values& operands, DType dtype, const Dims& dims,
             const std::string& attributes = "", const std::string& regions = "");
  // `elements` is a literal such as 1.5, or a list of them.
  Value EmitConstant(const std::string& elements, DType dtype, const Dims& dims);

  // What `emit` emits, kept apart for a region. It may use the values around it.
  std::string Block(absl::FunctionRef<void()> emit) { return Apart(depth_ + 1, emit); }
  // The same for the start of the function, from wherever it is called.
  std::string Outermost(absl::FunctionRef<void()> emit) { return Apart(kOutermost, emit); }
  std::string Region(const Values& parameters, const std::string& block, const Values& results);
  // Both in one, with parameters like `like`.
  std::string Region(const Values& like, absl::FunctionRef<Values(const Values&)> emit);

  const std::string& text() const { return text_; }

 private:
  static constexpr int kOutermost = 2;  // Within a module and a function.

  std::string Apart(int depth, absl::FunctionRef<void()> emit);
  std::string Indent() const { return std::string(2 * depth_, ' '); }

  std::string text_;
  int next_id_ = 0;
  int depth_ = kOutermost;
};

// "%1, %2", "tensor<f32>, tensor<i1>" and "%1: tensor<f32>, %2: tensor<i1>".
std::string NamesOf(const Values& values);
std::string TypesOf(const Values& values);
std::string DeclarationsOf(const Values& values);

// The forms of attributes: "[1, 2]", "array<i64: 1, 2>", and a low and a high number for each axis.
std::string ListOf(DimSpan numbers);
std::string ArrayOf(DimSpan numbers);
std::string PairsOf(DimSpan low, DimSpan high);

}  // namespace ug::hlo

#endif  // UNIGRAD_BACKENDS_STABLEHLO_BUILDER_H_
