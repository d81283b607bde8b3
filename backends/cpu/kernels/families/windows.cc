// Convolution and pooling. The routines work on NHWC, so NCHW images are transposed on their way in
// and out.

#include "backends/cpu/kernels/kernel.h"
#include "backends/cpu/kernels/window_geometry.h"
#include "backends/cpu/routines/convolution.h"
#include "backends/cpu/routines/pooling.h"

namespace ug {
namespace {

void Permute(const Tensor& from, DimSpan axes, Tensor& to, ThreadPool& pool) {
  const Dims steps = StridesOf(from.dims());
  CopyOut(from, {0, {steps[0], steps[axes[0]], steps[axes[1]], steps[axes[2]]}}, to, pool);
}

// A kernel's operands, with its images in NHWC.
class Images {
 public:
  explicit Images(const KernelCall& call) : call_(call), transposes_(ChannelsFirst(call.op)) {}

  template <typename T>
  const T* In(int i) {
    if (!transposes_) return call_.in(i).data<T>();
    inputs_[i] = ChannelsLastLike(call_.in(i));
    Permute(call_.in(i), {2, 3, 1}, *inputs_[i], call_.pool);
    return inputs_[i]->data<T>();
  }

  template <typename T>
  T* Out() {
    if (!transposes_) return call_.out().mutable_data<T>();
    output_ = ChannelsLastLike(call_.out());
    return output_->mutable_data<T>();
  }

  // Calls routine(geometry, T{}), and then delivers what it wrote to Out. The shape rule has made
  // the same window without an error.
  template <typename Routine>
  Status Run(const StatusOr<Window>& window, const Routine& routine) {
    const cpu::WindowGeometry geometry = GeometryOf(*window);
    if (call_.out().dtype() == DType::kFloat32) {
      routine(geometry, float{});
    } else {
      routine(geometry, double{});
    }
    if (output_) Permute(*output_, {3, 1, 2}, call_.out(), call_.pool);
    return OkStatus();
  }

 private:
  static TensorRef ChannelsLastLike(const Tensor& nchw) {
    const Dims& dims = nchw.dims();
    return Tensor::New(nchw.dtype(), {dims[0], dims[2], dims[3], dims[1]});
  }

  const KernelCall& call_;
  const bool transposes_;
  TensorRef inputs_[3];
  TensorRef output_;
};

Status Convolve(const KernelCall& call) {
  Images images(call);
  return images.Run(ConvolutionWindow(call.op, call.in(0).shape(), call.in(1).shape()),
                    [&]<typename T>(const cpu::WindowGeometry& geometry, T) {
                      cpu::Convolve(call.pool, geometry, images.In<T>(0), call.in(1).data<T>(),
                                    images.Out<T>());
                    });
}

Status BackpropInput(const KernelCall& call) {
  Images images(call);
  return images.Run(ConvolutionWindow(call.op, call.out().shape(), call.in(1).shape()),
                    [&]<typename T>(const cpu::WindowGeometry& geometry, T) {
                      cpu::ConvolveInputGradient(call.pool, geometry, call.in(1).data<T>(),
                                                 images.In<T>(2), images.Out<T>());
                    });
}

Status BackpropFilter(const KernelCall& call) {
  Images images(call);
  return images.Run(ConvolutionWindow(call.op, call.in(0).shape(), call.out().shape()),
                    [&]<typename T>(const cpu::WindowGeometry& geometry, T) {
                      cpu::ConvolveFilterGradient(call.pool, geometry, images.In<T>(0),
                                                  images.In<T>(2), call.out().mutable_data<T>());
                    });
}

Status Pool(const KernelCall& call) {
  const Op& op = call.op;
  const Tensor& input = op.Is("AvgPoolGrad") ? call.out() : call.in(0);
  Images images(call);
  return images.Run(
      PoolWindow(op, input.shape()), [&]<typename T>(const cpu::WindowGeometry& geometry, T) {
        T* out = images.Out<T>();
        if (op.Is("MaxPool")) {
          cpu::MaxPool(call.pool, geometry, images.In<T>(0), out);
        } else if (op.Is("MaxPoolGrad")) {
          cpu::MaxPoolGrad(call.pool, geometry, images.In<T>(0), images.In<T>(2), out);
        } else if (op.Is("MaxPoolGradGrad")) {
          cpu::MaxPoolGradGrad(call.pool, geometry, images.In<T>(0), images.In<T>(2), out);
        } else if (op.Is("AvgPool")) {
          cpu::AvgPool(call.pool, geometry, images.In<T>(0), out);
        } else {
          cpu::AvgPoolGrad(call.pool, geometry, images.In<T>(1), out);
        }
      });
}

}  // namespace

void AddWindowsKernels(KernelTable& table) {
  table.Compute("Conv2D", Convolve);
  table.Compute("Conv2DBackpropInput", BackpropInput);
  table.Compute("Conv2DBackpropFilter", BackpropFilter);
  table.Compute("DepthwiseConv2dNative", Convolve);
  table.Compute("DepthwiseConv2dNativeBackpropInput", BackpropInput);
  table.Compute("DepthwiseConv2dNativeBackpropFilter", BackpropFilter);
  for (const char* op : {"MaxPool", "MaxPoolGrad", "MaxPoolGradGrad", "AvgPool", "AvgPoolGrad"}) {
    table.Compute(op, Pool);
  }
}

}  // namespace ug
