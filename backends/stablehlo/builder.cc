#include "backends/stablehlo/builder.h"

#include "absl/strings/str_join.h"

namespace ug::hlo {
namespace {

std::string ElementType(DType dtype) {
  const int bits = 8 * InfoOf(dtype).size;
  switch (InfoOf(dtype).kind) {
    case DTypeClass::kBool:
      return "i1";
    case DTypeClass::kUnsigned:
      return Message("ui", bits);
    case DTypeClass::kSigned:
      return Message("i", bits);
    case DTypeClass::kFloat:
      return Message("f", bits);
    case DTypeClass::kBrain:
      return Message("bf", bits);
    case DTypeClass::kComplex:
      return Message("complex<f", bits / 2, ">");
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  ThrowUnhandled(dtype);
}

std::string Each(const Values& values, std::string (*text)(const Value&)) {
  return absl::StrJoin(values, ", ", [&](std::string* out, const Value& x) { *out += text(x); });
}

}  // namespace

std::string Value::Type() const {
  std::string text = "tensor<";
  for (const int64_t size : dims) absl::StrAppend(&text, size, "x");
  return text + ElementType(dtype) + ">";
}

Value Builder::Declare(DType dtype, const Dims& dims) {
  return {this, next_id_++, dtype, dims, {RangeOf(dtype)}};
}

Values Builder::DeclareLike(const Values& values) {
  Values declared;
  for (const Value& like : values) declared.push_back(Declare(like.dtype, like.dims));
  return declared;
}

void Builder::Emit(const Values& results, const std::string& op, const Values& operands,
                   const std::string& attributes, const std::string& regions) {
  absl::StrAppend(&text_, Indent(), NamesOf(results), results.empty() ? "\"" : " = \"", op, "\"(",
                  NamesOf(operands), ")");
  if (!regions.empty()) absl::StrAppend(&text_, " (", regions, ")");
  if (!attributes.empty()) absl::StrAppend(&text_, " {", attributes, "}");
  const bool one = results.size() == 1;
  absl::StrAppend(&text_, " : (", TypesOf(operands), one ? ") -> " : ") -> (", TypesOf(results),
                  one ? "\n" : ")\n");
}

Value Builder::Emit(const char* op, const Values& operands, DType dtype, const Dims& dims,
                    const std::string& attributes, const std::string& regions) {
  Value result = Declare(dtype, dims);
  Emit({result}, Message("stablehlo.", op), operands, attributes, regions);
  return result;
}

Value Builder::EmitConstant(const std::string& elements, DType dtype, const Dims& dims) {
  Value result = Declare(dtype, dims);
  absl::StrAppend(&text_, Indent(), result.Name(), " = stablehlo.constant dense<", elements,
                  "> : ", result.Type(), "\n");
  return result;
}

std::string Builder::Apart(int depth, absl::FunctionRef<void()> emit) {
  std::string outer = std::exchange(text_, {});
  std::swap(depth_, depth);
  emit();
  depth_ = depth;
  return std::exchange(text_, std::move(outer));
}

std::string Builder::Region(const Values& parameters, const std::string& block,
                            const Values& results) {
  const std::string head =
      parameters.empty() ? "" : Message(Indent(), "^bb0(", DeclarationsOf(parameters), "):\n");
  const std::string end = Block([&] { Emit({}, "stablehlo.return", results); });
  return Message("{\n", head, block, end, Indent(), "}");
}

std::string Builder::Region(const Values& like, absl::FunctionRef<Values(const Values&)> emit) {
  const Values parameters = DeclareLike(like);
  Values results;
  const std::string block = Block([&] { results = emit(parameters); });
  return Region(parameters, block, results);
}

std::string NamesOf(const Values& values) {
  return Each(values, [](const Value& x) { return x.Name(); });
}

std::string TypesOf(const Values& values) {
  return Each(values, [](const Value& x) { return x.Type(); });
}

std::string DeclarationsOf(const Values& values) {
  return Each(values, [](const Value& x) { return x.Name() + ": " + x.Type(); });
}

std::string ListOf(DimSpan numbers) { return "[" + absl::StrJoin(numbers, ", ") + "]"; }

std::string ArrayOf(DimSpan numbers) {
  return Message("array<i64", numbers.empty() ? "" : ": ", absl::StrJoin(numbers, ", "), ">");
}

std::string PairsOf(DimSpan low, DimSpan high) {
  std::vector<std::string> pairs(low.size());
  for (size_t i = 0; i < low.size(); ++i) pairs[i] = ListOf({low[i], high[i]});
  return Message("dense<[", absl::StrJoin(pairs, ", "), "]> : tensor<", low.size(), "x2xi64>");
}

}  // namespace ug::hlo
