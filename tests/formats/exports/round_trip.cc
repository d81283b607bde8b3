#include "tests/formats/exports/round_trip.h"

#include <algorithm>
#include <cmath>
#include <fstream>

namespace ug::test {
namespace {

using harness::Mode;
using harness::NewFunction;

const std::vector<Mode>& ModesOf(Format format) {
  static const std::vector<Mode> graphdef = {
      {"known", Mode::Way::kByHand, Mode::Hidden::kNothing, true},
      {"sizes", Mode::Way::kByHand, Mode::Hidden::kSizes},
      {"rank", Mode::Way::kByHand, Mode::Hidden::kRank, true}};
  static const std::vector<Mode> onnx = {
      graphdef[0],
      {"first", Mode::Way::kByHand, Mode::Hidden::kFirstSize, true},
      {"sizes", Mode::Way::kByHand, Mode::Hidden::kSizes, true},
      {"known_indices", Mode::Way::kByHand, Mode::Hidden::kNothing},
      {"sizes_indices", Mode::Way::kByHand, Mode::Hidden::kSizes}};
  return format == Format::kOnnx ? onnx : graphdef;
}

// Whether the export to ONNX was refused for a reason that docs/onnx.md gives.
bool IsStatedRefusal(const UG_Status* status, const Mode& mode) {
  const std::string message = UG_GetMessage(status);
  const auto says = [&](const char* part) { return message.find(part) != std::string::npos; };
  const bool open = !mode.constant_indices || mode.hidden != Mode::Hidden::kNothing;
  return UG_GetCode(status) == UG_UNIMPLEMENTED &&
         (says("no such function") || says("no factorisations") || says("draws until") ||
          says("suppresses boxes") || says("of complex numbers") || says("pass its two parts") ||
          (open && says("rank must be known")) || (!mode.constant_indices && says("depend")));
}

Arrays WithSeeds(Arrays inputs, const Arrays& seeded, int position) {
  for (const Array& array : seeded) {
    inputs.push_back(array.is_float() ? Draw(Drawn(array.dtype, array.shape, -1, 1), position++)
                                      : Array());
  }
  return inputs;
}

// ONNX's ops add in another order, so a 16-bit float may be rounded the other way.
double ToleranceOf(Format format, UG_DataType dtype) {
  if (format == Format::kOnnx && dtype == UG_FLOAT16) return 0x1p-10;
  if (format == Format::kOnnx && dtype == UG_BFLOAT16) return 0x1p-7;
  return dtype == UG_FLOAT32 ? 1e-4 : 1e-9;
}

// Finite elements may differ by a share of the largest of them.
double Scale(const Array& array) {
  double scale = 1;
  for (const double value : array.values) {
    if (std::isfinite(value)) scale = std::max(scale, std::abs(value));
  }
  return scale;
}

// A line for each tensor: name, dtype, shape and elements.
void Save(const std::string& path, const Arrays& inputs, const Arrays& outputs) {
  std::ofstream text(path);
  text.precision(17);
  for (const Arrays* arrays : {&inputs, &outputs}) {
    for (size_t i = 0; i < arrays->size(); ++i) {
      const Array& array = (*arrays)[i];
      if (!array.present()) continue;
      text << (arrays == &inputs ? "input_" : "output_") << i << " " << UG_DataTypeName(array.dtype)
           << " " << harness::ToString(array.shape);
      for (const double value : array.values) text << " " << value;
      text << "\n";
    }
  }
}

}  // namespace

void RoundTripTest::CheckWithGradients(const std::string& name, const Model& model,
                                       const Arrays& inputs) {
  const Arrays results = Evaluate(eager, harness::kEager, model, inputs).results;
  const Arrays seeded = WithSeeds(inputs, results, 100);
  const Model first = harness::GradientOf(model, inputs.size());
  const Model second = harness::GradientOf(first, seeded.size());
  const auto all = [&](UG_Context* c, const Tensors& in, UG_Status* s) {
    Tensors outputs = model(c, {in.begin(), in.begin() + inputs.size()}, s);
    for (UG_Tensor* gradient : first(c, {in.begin(), in.begin() + seeded.size()}, s))
      outputs.push_back(gradient);
    if (!second_order) return outputs;
    for (UG_Tensor* gradient : second(c, in, s)) outputs.push_back(gradient);
    return outputs;
  };
  Check(name, all, WithSeeds(seeded, inputs, 200));
}

void RoundTripTest::Check(const std::string& name, const Model& model, const Arrays& inputs) {
  const harness::Outcome expected = Evaluate(eager, harness::kEager, model, inputs);
  ASSERT_EQ(expected.code, UG_OK) << name << ": " << expected.message;
  const std::vector<Mode>& all = ModesOf(format);
  const Mode& turn = all[modes == Modes::kKnownShapes ? 0 : checked_++ % all.size()];
  for (const Mode& mode : all) {
    if (&mode != &turn && (modes != Modes::kAllForPeer || peer_folder == nullptr)) continue;
    CheckIn(mode, name + "." + mode.name, model, inputs, expected.results);
    UG_ResetStatus(status);
  }
}

Tensors RoundTripTest::RunOnnx(UG_Context* scope, const std::string& bytes, const Tensors& feeds,
                               const std::vector<bool>& present) {
  UG_LoadedModel* model =
      UG_LoadModel(folder.Write("model.onnx", bytes).c_str(), nullptr, 0, status);
  if (model == nullptr) return {};
  std::vector<const char*> inputs, outputs;
  for (int i = 0; i < UG_ModelNumInputs(model, 0); ++i) {
    EXPECT_EQ(inputs.emplace_back(UG_ModelInputName(model, 0, i)), "input_" + std::to_string(i));
  }
  for (size_t i = 0; i < present.size(); ++i) {
    if (!present[i]) continue;
    const char* name = UG_ModelOutputName(model, 0, outputs.size());
    EXPECT_EQ(outputs.emplace_back(name), "output_" + std::to_string(i));
  }
  Tensors results(outputs.size());
  UG_RunModel(scope, model, 0, inputs.data(), feeds.data(), inputs.size(), outputs.data(),
              results.data(), results.size(), status);
  UG_DeleteLoadedModel(model);
  return results;
}

void RoundTripTest::CheckIn(const Mode& mode, const std::string& name, const Model& model,
                            const Arrays& inputs, const Arrays& expected) {
  const Owned<UG_Context> scope(UG_NewScope(eager, status));
  const Owned<UG_Context> trace(UG_NewTracingContext("signature", nullptr, status));
  const Owned<UG_Context> in_trace(UG_NewScope(trace.get(), status));
  Arrays fed;
  Tensors feeds;
  Tensors signature;
  for (const Array& input : inputs) {
    if (!IsParameter(mode, input)) continue;
    fed.push_back(input);
    feeds.push_back(NewTensor(scope.get(), input, status));
    signature.push_back(AddParameter(in_trace.get(), mode.hidden, input, status));
  }
  const Owned<UG_Function> function =
      NewFunction("model", expected.size(), OfParameters(mode, model, inputs), status);
  const bool onnx = format == Format::kOnnx;
  const std::string bytes =
      Contents(onnx ? UG_ExportOnnx(function.get(), signature.data(), signature.size(), status)
                    : UG_ExportFunction(function.get(), signature.data(), signature.size(), 0,
                                        nullptr, status));
  if (onnx && IsStatedRefusal(status, mode)) return;
  ASSERT_TRUE(Ok()) << name;
  if (peer_folder != nullptr && for_peer) {
    const std::string stem = std::string(peer_folder) + "/" + name;
    std::ofstream(stem + (onnx ? ".onnx" : ".pb"), std::ios::binary) << bytes;
    Save(stem + ".txt", fed, expected);
  }

  std::vector<bool> present;
  for (const Array& array : expected) present.push_back(array.present());
  const Tensors results = onnx ? RunOnnx(scope.get(), bytes, feeds, present)
                               : harness::RunExport(scope.get(), bytes, feeds, present, status);
  ASSERT_TRUE(Ok()) << name;
  for (size_t i = 0, next = 0; i < expected.size(); ++i) {
    if (!present[i]) continue;
    const double tolerance = ToleranceOf(format, expected[i].dtype);
    EXPECT_EQ(
        Difference(Read(results[next++]), expected[i], {tolerance, tolerance * Scale(expected[i])}),
        "")
        << name << ", output " << i;
  }
}

}  // namespace ug::test
