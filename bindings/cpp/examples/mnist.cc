// Trains a 784-128-10 classifier on Fashion-MNIST, or on any folder in its format.
//
//   mnist_cpp [FOLDER [EPOCHS [graphdef|eager|mlir]]]

#include <zlib.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <unigrad/unigrad.hpp>
#include <utility>

namespace {

namespace ug = unigrad;
using ug::DType, ug::Tensor;

constexpr size_t kBatch = 64;

struct Dense {
  Tensor weight, bias;
  UNIGRAD_TREE(weight, bias)

  static Dense Initial(int64_t inputs, int64_t outputs, int64_t seed) {
    return {ug::GlorotUniform({inputs, outputs}, seed), ug::Zeros({outputs})};
  }
  Tensor operator()(const Tensor& x) const { return MatMul(x, weight) + bias; }
};

struct Net {
  Dense hidden, output;
  UNIGRAD_TREE(hidden, output)

  Tensor operator()(const Tensor& images) const {
    return output(Relu(hidden(Reshape(Cast(images, DType::kFloat32) / 255, {images.dim(0), -1}))));
  }
};

// Reads `path`, or else `path`.gz, as a uint8 tensor of `rank` axes.
Tensor ReadIdx(const std::string& path, uint8_t rank) {
  gzFile file = gzopen(path.c_str(), "rb");
  if (file == nullptr) file = gzopen((path + ".gz").c_str(), "rb");
  std::vector<uint8_t> bytes;
  uint8_t chunk[1 << 16];
  for (int count = 0; (count = gzread(file, chunk, sizeof chunk)) > 0;) {
    bytes.insert(bytes.end(), chunk, chunk + count);
  }
  const size_t header = 4 + 4 * size_t{rank};
  if (gzclose(file) != Z_OK || bytes.size() < header || bytes[2] != 8 || bytes[3] != rank) {
    throw std::runtime_error("cannot read " + path + "[.gz]");
  }
  std::vector<int64_t> shape(rank);
  for (size_t i = 4; i < header; ++i) shape[i / 4 - 1] = shape[i / 4 - 1] * 256 + bytes[i];
  const ug::Span<uint8_t> elements(bytes.data() + header, bytes.size() - header);
  return ug::Adopt(elements, shape, std::move(bytes));
}

struct Dataset {
  Dataset(const std::string& prefix, const std::string& device)
      : images(ToDevice(ReadIdx(prefix + "-images-idx3-ubyte", 3), device)),
        labels(Cast(ToDevice(ReadIdx(prefix + "-labels-idx1-ubyte", 1), device), DType::kInt64)) {}

  Tensor images, labels;
};

void Train(const std::string& folder, int epochs) {
  const char* device = ug::GetTracingImplementation() == "mlir" ? "/xla:0" : "/cpu:0";
  const Dataset training(folder + "/train", device), test(folder + "/t10k", device);
  Net net{Dense::Initial(training.images[0].size(), 128, 0), Dense::Initial(128, 10, 1)};
  const auto adam = ug::Optimizer::Adam(1e-3);
  ug::OptimizerState state = adam.Init(net);

  const ug::Function step(
      "step", [&](const Net& old, const ug::OptimizerState& moments, const Tensor& rows) {
        const Tensor images = GatherV2(training.images, rows, 0),
                     labels = GatherV2(training.labels, rows, 0);
        const auto [loss, gradients] = ug::ValueAndGrad(
            [&](const Net& model) {
              return Mean(SparseSoftmaxCrossEntropyWithLogits(model(images), labels));
            },
            old);
        return std::tuple_cat(std::tuple(loss), adam.Apply(old, gradients, moments));
      });

  std::vector<int32_t> order(static_cast<size_t>(training.labels.size()));
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random;
  for (int epoch = 1; epoch <= epochs; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    std::shuffle(order.begin(), order.end(), random);
    double mean = 0;
    for (size_t first = 0; first < order.size(); first += kBatch) {
      const ug::Span<int32_t> rows(&order[first], std::min(kBatch, order.size() - first));
      Tensor loss;
      std::tie(loss, net, state) =
          step.CallTaking(std::exchange(net, {}), std::exchange(state, {}), Constant(rows));
      mean += loss.item() * static_cast<double>(rows.size()) / static_cast<double>(order.size());
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    std::printf("epoch %d/%d: loss %.4f, %.3f s\n", epoch, epochs, mean, time.count());
  }
  const Tensor hits = ArgMax(net(test.images), 1) == test.labels;
  std::printf("test accuracy: %.1f%%\n", 100 * Mean(Cast(hits, DType::kFloat32)).item());
}

}  // namespace

int main(int argc, char** argv) try {
  ug::SetTracingImplementation(argc > 3 ? argv[3] : "graphdef");
  Train(argc > 1 ? argv[1] : "/usr/share/datasets/fashion-mnist",
        argc > 2 ? std::stoi(argv[2]) : 10);
} catch (const std::exception& error) {
  std::fprintf(stderr, "mnist_cpp: %s\n", error.what());
  return 1;
}
