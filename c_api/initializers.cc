#include "unigrad/initializers.h"

#include <cmath>

#include "absl/functional/function_ref.h"
#include "c_api/handles.h"
#include "core/training/initializers.h"

namespace ug::c {
namespace {

using Family = Distribution::Family;

struct Wanted {
  const char* function;
  UG_Context* ctx;
  UG_DataType dtype;
  const int64_t* dims;
  int32_t rank;
  int64_t seed;
  UG_Status* status;
};

UG_Tensor* Init(const Wanted& r, absl::FunctionRef<StatusOr<Distribution>(const Shape&)> choose) {
  return GuardNew<UG_Tensor>(r.status, [&]() -> StatusOr<UG_Tensor*> {
    UG_RETURN_IF_ERROR(CheckContext(r.function, r.ctx));
    UG_ASSIGN_OR_RETURN(const DType dtype, ReadDType(r.function, r.dtype, kFloats));
    UG_ASSIGN_OR_RETURN(const Shape shape, ReadShape(r.function, r.dims, r.rank, false));
    UG_ASSIGN_OR_RETURN(const Distribution distribution, choose(shape));
    UG_ASSIGN_OR_RETURN(TensorRef weights,
                        Draw(*r.ctx->context, distribution, {dtype, shape}, r.seed));
    return r.ctx->Give(std::move(weights));
  });
}

UG_Tensor* InitScaled(const Wanted& request, Family family, double (*variance)(const Shape&)) {
  return Init(request, [&](const Shape& shape) -> StatusOr<Distribution> {
    return Distribution::WithVariance(family, variance(shape));
  });
}

}  // namespace

extern "C" {

UG_Tensor* UG_InitUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                          double low, double high, int64_t seed, UG_Status* status) {
  const auto choose = [&](const Shape& /*shape*/) -> StatusOr<Distribution> {
    if (low <= high && std::isfinite(high - low))
      return Distribution{Family::kUniform, low, high - low};
    return InvalidArgument("UG_InitUniform: [", low, ", ", high, "] is not a finite range");
  };
  return Init({"UG_InitUniform", ctx, dtype, dims, rank, seed, status}, choose);
}

UG_Tensor* UG_InitNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                         double mean, double stddev, int64_t seed, UG_Status* status) {
  const auto choose = [&](const Shape& /*shape*/) -> StatusOr<Distribution> {
    if (std::isfinite(mean) && std::isfinite(stddev) && stddev >= 0) {
      return Distribution{Family::kNormal, mean, stddev};
    }
    return InvalidArgument("UG_InitNormal: mean is ", mean, " and stddev is ", stddev,
                           "; both must be finite, and stddev not negative");
  };
  return Init({"UG_InitNormal", ctx, dtype, dims, rank, seed, status}, choose);
}

UG_Tensor* UG_InitGlorotUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims,
                                int32_t rank, int64_t seed, UG_Status* status) {
  return InitScaled({"UG_InitGlorotUniform", ctx, dtype, dims, rank, seed, status},
                    Family::kUniform, GlorotVariance);
}

UG_Tensor* UG_InitGlorotNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims,
                               int32_t rank, int64_t seed, UG_Status* status) {
  return InitScaled({"UG_InitGlorotNormal", ctx, dtype, dims, rank, seed, status}, Family::kNormal,
                    GlorotVariance);
}

UG_Tensor* UG_InitHeUniform(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                            int64_t seed, UG_Status* status) {
  return InitScaled({"UG_InitHeUniform", ctx, dtype, dims, rank, seed, status}, Family::kUniform,
                    HeVariance);
}

UG_Tensor* UG_InitHeNormal(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                           int64_t seed, UG_Status* status) {
  return InitScaled({"UG_InitHeNormal", ctx, dtype, dims, rank, seed, status}, Family::kNormal,
                    HeVariance);
}

}  // extern "C"
}  // namespace ug::c
