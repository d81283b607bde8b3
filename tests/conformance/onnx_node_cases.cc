// ONNX's own tests of single ops, from an archive. Each must give its outputs however little the
// model says of its inputs, and pass the gradient checker.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <set>
#include <stdexcept>

#include "tests/conformance/case.h"
#include "tests/harness/loaded_model.h"
#include "unigrad/unigrad.h"
#include "unigrad_onnx.pb.h"

namespace ug::conformance {
namespace {

namespace fs = std::filesystem;
namespace pb = unigrad::onnx;
using harness::LoadedModel;
using harness::Owned;
using harness::Tensors;

constexpr harness::Tolerance kOnnxTolerance{1e-3, 1e-7};
constexpr double kMostRefused = 0.03;

// The inputs by which an op has no derivative, since a change of them changes the shape of its
// result or is no number at all. docs/onnx.md lists them.
const std::map<std::string, std::vector<int>> kNotDifferentiable = {
    {"BitCast", {0}}, {"OneHot", {0, 1}}, {"Range", {0, 1, 2}},
    {"Resize", {2}},  {"Unique", {0}},    {"Upsample", {1}}};

// Where the answer is exactly 0 these expect NumPy's rounding error, 1.9e-7, which is more than the
// tolerance. They are held to the exact answer.
const std::set<std::string> kNoisy = {"test_dft_inverse", "test_dft_inverse_opset19"};

// The archive, unpacked for as long as a case needs it.
struct Suite {
  explicit Suite(const fs::path& archive) : folder(fs::temp_directory_path() / "unigrad-XXXXXX") {
    setenv("UNIGRAD_ARCHIVE", archive.c_str(), 1);
    if (mkdtemp(folder.data()) == nullptr ||
        std::system(("tar -xf \"$UNIGRAD_ARCHIVE\" -C " + folder).c_str()) != 0) {
      throw std::runtime_error(archive.string() + " cannot be unpacked");
    }
  }
  Suite(const Suite&) = delete;
  Suite& operator=(const Suite&) = delete;
  ~Suite() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::string folder;
  double refusals_left = 0;
};

template <typename Message>
Message ReadMessage(const fs::path& path) {
  Message message;
  const std::string bytes(std::istreambuf_iterator<char>(std::ifstream(path).rdbuf()), {});
  if (!message.ParseFromString(bytes)) throw std::runtime_error(path.string() + " cannot be read");
  return message;
}

class NodeCheck {
 public:
  NodeCheck(UG_Context* eager, fs::path folder)
      : folder_(std::move(folder)),
        proto_(ReadMessage<pb::Model>(folder_ / "model.onnx")),
        scope_(UG_NewScope(eager, status())) {
    for (const pb::ValueInfo& output : proto_.graph().output()) fetches_.push_back(output.name());
  }

  // Why the model is refused, if it is.
  std::string Refusal() {
    LoadedModel model(folder_ / "model.onnx", status());
    for (int i = 0; i < UG_ModelNumInputs(model.get(), 0); ++i) {
      // One that is not fed is refused by its dtype.
      if (UG_ModelInputSpec(model.get(), 0, i) != nullptr)
        feeds_.emplace_back(UG_ModelInputName(model.get(), 0, i));
    }
    function_ = model.Function(feeds_, fetches_);
    return UG_GetCode(status()) == UG_UNIMPLEMENTED ? UG_GetMessage(status()) : "";
  }

  std::string Run() {
    // A model whose initializers are the test's tensors reads those for us.
    pb::Model data = proto_;
    data.mutable_graph()->Clear();
    AddTensors("input_", feeds_.size(), *data.mutable_graph());
    AddTensors("output_", fetches_.size(), *data.mutable_graph());
    const LoadedModel tensors(Written(data), status());
    for (const std::string& name : tensors.Weights()) {
      (name.starts_with("input_") ? inputs_ : expected_)
          .push_back(UG_GetModelWeight(scope_.get(), tensors.get(), name.c_str(), status()));
    }
    if (UG_GetCode(status()) != UG_OK) return UG_GetMessage(status());

    for (UG_Tensor*& output : expected_) {
      if (kNoisy.contains(folder_.filename())) output = WithoutNoise(output);
    }

    std::string fault = Compare("as it is", proto_, feeds_, inputs_);
    if (fault.empty()) fault = CompareOpened("open sizes", data, /*ranks=*/false);
    if (fault.empty()) fault = CompareOpened("open ranks", data, /*ranks=*/true);
    if (fault.empty() && UG_GetTracingImplementation() != std::string("mlir"))
      fault = CheckGradients();
    return fault;
  }

 private:
  UG_Status* status() const { return status_.get(); }

  static bool IsFloat(const UG_Tensor* tensor) {
    return harness::Array{UG_TensorType(tensor)}.is_float();
  }

  UG_Tensor* WithoutNoise(const UG_Tensor* tensor) {
    harness::Array array = harness::ReadArray(tensor, status());
    for (double& value : array.values) value = std::abs(value) < 1e-6 ? 0 : value;
    return harness::NewTensor(scope_.get(), array, status());
  }

  void AddTensors(const std::string& prefix, size_t count, pb::Graph& graph) const {
    for (size_t i = 0; i < count; ++i) {
      const std::string name = prefix + std::to_string(i);
      pb::Tensor& tensor = *graph.add_initializer();
      tensor = ReadMessage<pb::Tensor>(folder_ / "test_data_set_0" / (name + ".pb"));
      tensor.set_name(name);
    }
  }

  std::string Written(const pb::Model& proto) {
    const fs::path path = folder_ / std::to_string(num_written_++);
    std::ofstream(path) << proto.SerializeAsString();
    return path;
  }

  std::string Compare(const std::string& way, const pb::Model& proto,
                      const LoadedModel::Names& feeds, const Tensors& inputs) {
    const Tensors results =
        LoadedModel(Written(proto), status()).Run(scope_.get(), feeds, inputs, fetches_);
    for (size_t k = 0; k < results.size(); ++k) {
      const std::string difference =
          UG_GetCode(status()) != UG_OK
              ? UG_GetMessage(status())
              : Difference(harness::ReadArray(results[k], status()),
                           harness::ReadArray(expected_[k], status()), kOnnxTolerance);
      if (!difference.empty()) return (way + ", ").append(fetches_[k]).append(": " + difference);
    }
    return "";
  }

  // The inputs that are not floats become initializers, as they are in a real model.
  std::string CompareOpened(const std::string& way, const pb::Model& data, bool ranks) {
    pb::Model proto = proto_;
    pb::Graph& graph = *proto.mutable_graph();
    LoadedModel::Names feeds;
    Tensors inputs;
    for (pb::ValueInfo& input : *graph.mutable_input()) {
      const auto i = static_cast<int>(std::ranges::find(feeds_, input.name()) - feeds_.begin());
      if (i == feeds_.size()) continue;
      if (!IsFloat(inputs_[i])) {
        (*graph.add_initializer() = data.graph().initializer(i)).set_name(input.name());
        continue;
      }
      feeds.push_back(input.name());
      inputs.push_back(inputs_[i]);
      pb::Type::Tensor& type = *input.mutable_type()->mutable_tensor_type();
      for (pb::Type::Shape::Dim& dim : *type.mutable_shape()->mutable_dim()) dim.Clear();
      if (ranks) type.clear_shape();
    }
    return Compare(way, proto, feeds, inputs);
  }

  // The float inputs, each element scaled by about `factor`, and with 1 for one that is not finite.
  Tensors FiniteInputs(double factor) {
    Tensors inputs = inputs_;
    for (UG_Tensor*& input : inputs) {
      if (!IsFloat(input)) continue;
      harness::Array array = harness::ReadArray(input, status());
      for (double& value : array.values)
        value = std::isfinite(value) ? value * factor + std::max(factor - 1, 0.0) : 1;
      input = harness::NewTensor(scope_.get(), array, status());
    }
    return inputs;
  }

  // Differences need finite numbers. So an output that is infinite, such as a masked score, is left
  // out, and a test at the very edge of a domain is checked just inside it.
  std::string CheckGradients() {
    const std::unique_ptr<UG_CheckOptions, void (*)(UG_CheckOptions*)> options(
        UG_NewCheckOptions(status()), UG_DeleteCheckOptions);
    UG_SetCheckMethod(options.get(), UG_CHECK_PROJECTIONS, status());
    // Each takes some hundred runs, and has a slope for every element of the outputs.
    if (UG_TensorSize(expected_[0]) > 500) UG_SetCheckProjections(options.get(), 1, status());
    const pb::Node& node = proto_.graph().node(0);
    const auto stated = kNotDifferentiable.find(node.op_type());
    bool any = false;
    for (int i = 0; i < inputs_.size(); ++i) {
      const auto position = std::ranges::find(node.input(), feeds_[i]) - node.input().begin();
      const bool skipped =
          stated != kNotDifferentiable.end() && std::ranges::count(stated->second, position) > 0;
      if (skipped) UG_SkipCheckOfInput(options.get(), i, status());
      any = any || (!skipped && IsFloat(inputs_[i]));
    }
    if (!any || std::ranges::none_of(expected_, IsFloat)) return "";
    const auto finite = [&](UG_Context* ctx, const Tensors& inputs, UG_Status* s) {
      Tensors outputs = harness::Call(ctx, function_.get(), inputs, s);
      for (UG_Tensor*& y : outputs) {
        if (IsFloat(y)) y = UG_SelectV2(ctx, UG_IsInf(ctx, y, s), UG_ZerosLike(ctx, y, s), y, s);
      }
      return outputs;
    };
    const Owned<UG_Function> function =
        harness::NewFunction("node", static_cast<int>(fetches_.size()), finite, status());
    std::string fault;
    for (const double factor : {1.0, 1.01, 0.99}) {
      const Tensors inputs = FiniteInputs(factor);
      const std::unique_ptr<UG_CheckReport, void (*)(UG_CheckReport*)> report(
          UG_CheckGradients(scope_.get(), function.get(), inputs.data(),
                            static_cast<int32_t>(inputs.size()), options.get(), status()),
          UG_DeleteCheckReport);
      if (UG_CheckPassed(report.get()) != 0) return "";
      fault = report ? UG_CheckSummary(report.get()) : UG_GetMessage(status());
      if (UG_CheckCount(report.get(), UG_CHECK_MISMATCH) != 0) break;
    }
    return "gradients: " + fault;
  }

  const Owned<UG_Status> status_{UG_NewStatus()};
  const fs::path folder_;
  const pb::Model proto_;
  const Owned<UG_Context> scope_;
  LoadedModel::Names feeds_, fetches_;
  Owned<UG_Function> function_;
  Tensors inputs_, expected_;
  int num_written_ = 0;
};

}  // namespace

void AddOnnxNodeCases(const std::string& folder, std::vector<Case>& cases) {
  const fs::path archive = fs::path(folder) / "onnx_node_tests.tar.xz";
  if (!fs::exists(archive)) return;
  const auto suite = std::make_shared<Suite>(archive);
  std::vector<fs::path> tests;
  for (const fs::directory_entry& entry : fs::directory_iterator(suite->folder)) {
    if (entry.is_directory()) tests.push_back(entry.path());
  }
  std::ranges::sort(tests);
  suite->refusals_left = kMostRefused * static_cast<double>(tests.size());
  for (const fs::path& path : tests) {
    const auto check = [suite, path](UG_Context* eager) -> std::string {
      NodeCheck node(eager, path);
      std::string refusal = node.Refusal();
      if (refusal.empty()) return node.Run();
      if (--suite->refusals_left < 0) return refusal;
      std::cout << "REFUSED " << path.filename().string() << ": " << refusal << "\n";
      return "";
    };
    cases.push_back({path.filename(), "OnnxNode", check, kNoisy.contains(path.filename())});
  }
}

}  // namespace ug::conformance
