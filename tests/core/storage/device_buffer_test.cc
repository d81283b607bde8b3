// Tensors whose elements the host cannot address, as a runtime on a device would return them.

#include <cstring>

#include "backends/eager/eager_context.h"
#include "core/context/algebra.h"
#include "core/function/function.h"
#include "core/transforms/reverse/tape.h"
#include "gtest/gtest.h"

namespace ug {
namespace {

// Holds 1, 2 and 3.
struct CountingBuffer final : DeviceBuffer {
  CountingBuffer() : DeviceBuffer(sizeof(kElements), /*writable=*/false) {}

  std::string device() const override { return "/gpu:0"; }
  Status CopyToHost(std::byte* destination) const override {
    ++copies;
    std::memcpy(destination, kElements, sizeof(kElements));
    return fault;
  }

  static constexpr float kElements[] = {1, 2, 3};
  mutable int copies = 0;
  Status fault;
};

// Runs op by op, or compiled.
class DeviceTensor : public testing::TestWithParam<bool> {
 protected:
  Status CallSquare(Context& context, Outputs& outputs) {
    const auto model = [](Context& inner, Inputs inputs, Outputs& results) {
      Emitter e(inner);
      results.push_back(Square(Expr(e, inputs[0])).ref());
      return e.status();
    };
    return New<Function>("square", 1, model, GetParam())->Call(context, {x.get()}, outputs);
  }

  const Ref<EagerContext> eager = New<EagerContext>(EvaluatorOptions{});
  const Ref<CountingBuffer> buffer = New<CountingBuffer>();
  const TensorRef x = Tensor::OnDevice({DType::kFloat32, {3}}, buffer);
};
INSTANTIATE_TEST_SUITE_P(, DeviceTensor, testing::Bool());

TEST_P(DeviceTensor, IsCopiedOnceAndOnlyWhenItIsRead) {
  EXPECT_FALSE(x->Alias()->on_host());
  EXPECT_EQ(x->value(), nullptr);
  EXPECT_EQ(buffer->copies, 0);
  for (int call = 0; call < 2; ++call) {
    Outputs y;
    ASSERT_EQ(CallSquare(*eager, y), OkStatus());
    EXPECT_EQ(y[0]->FloatAt(2), 9);
  }
  EXPECT_EQ(buffer->copies, 1);
}

TEST_P(DeviceTensor, HasAGradient) {
  const auto tape = New<Tape>(*eager);
  ASSERT_EQ(tape->Watch(*x), OkStatus());
  Outputs y;
  ASSERT_EQ(CallSquare(*tape, y), OkStatus());
  Outputs slope;
  ASSERT_EQ(tape->Gradient(*eager, Borrow(y), {}, {x.get()}, slope), OkStatus());
  EXPECT_EQ(slope[0]->FloatAt(2), 6);
}

TEST_P(DeviceTensor, NamesItsDeviceWhenACopyFailsAndTriesAgain) {
  buffer->fault = absl::UnavailableError("the link is down");
  Outputs y;
  EXPECT_EQ(CallSquare(*eager, y),
            absl::UnavailableError("reading a tensor on /gpu:0: the link is down"));
  buffer->fault = OkStatus();
  EXPECT_EQ(CallSquare(*eager, y), OkStatus());
}

}  // namespace
}  // namespace ug
