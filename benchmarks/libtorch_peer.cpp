// Times single eager ops in libtorch. Prints one JSON line, nanoseconds an op.
// compare.py builds it against the headers and libraries of the PyTorch that it times.
#include <ATen/ATen.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

constexpr int kOps = 1000;

template <typename Run>
double NanosecondsPerOp(Run run) {
  std::array<double, 51> times;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    run();
    time = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2] / kOps;
}

int main() {
  const at::Tensor x = at::ones({});
  const double add = NanosecondsPerOp([&] {
    for (int i = 0; i < kOps; ++i) at::add(x, x);
  });
  const double taped = NanosecondsPerOp([] {
    const at::Tensor w = at::ones({}).set_requires_grad(true);
    at::Tensor y = w;
    for (int i = 0; i < kOps; ++i) y = at::mul(y, w);
    torch::autograd::grad({y}, {w});
  });
  std::printf("{\"add\": %.1f, \"taped_mul\": %.1f}\n", add, taped);
}
