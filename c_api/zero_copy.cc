#include "unigrad/zero_copy.h"

#include <algorithm>

#include "backends/cpu/routines/copy.h"
#include "c_api/callback.h"
#include "c_api/checks.h"
#include "c_api/dlpack.h"

namespace ug::c {
namespace {

using Managed = DLManagedTensorVersioned;

Managed::Code CodeOf(DType dtype) {
  switch (InfoOf(dtype).kind) {
    case DTypeClass::kBool:
      return Managed::kBool;
    case DTypeClass::kUnsigned:
      return Managed::kUnsigned;
    case DTypeClass::kSigned:
      return Managed::kInt;
    case DTypeClass::kFloat:
      return Managed::kFloat;
    case DTypeClass::kBrain:
      return Managed::kBrainFloat;
    case DTypeClass::kComplex:
      return Managed::kComplex;
    case DTypeClass::kList:
    case DTypeClass::kInvalid:
      break;
  }
  ThrowUnhandled(dtype);
}

StatusOr<DType> DTypeOf(const Managed& managed) {
  for (const DType dtype : kDTypes) {
    if (kDense.contains(dtype) && managed.code == CodeOf(dtype) &&
        managed.bits == 8 * SizeOf(dtype) && managed.lanes == 1) {
      return dtype;
    }
  }
  return InvalidArgument("UG_TensorFromDLPack: no dtype has type code ", int{managed.code}, ", ",
                         int{managed.bits}, " bits and ", managed.lanes, " lanes");
}

bool IsAligned(const void* data, DType dtype) {
  return reinterpret_cast<uintptr_t>(data) % SizeOf(PartOf(dtype)) == 0;
}

// Kernels compute with the bytes of bools, so they must be 0 or 1.
bool HasWideBools(DType dtype, const void* data, int64_t size) {
  if (dtype != DType::kBool) return false;
  const auto* bytes = static_cast<const uint8_t*>(data);
  uint8_t bits = 0;
  for (int64_t i = 0; i < size; ++i) bits |= bytes[i];
  return bits > 1;
}

TensorRef CopyElements(const TensorSpec& spec, const void* data, Dims strides) {
  TensorRef copy = Tensor::New(spec.dtype, spec.shape);
  if (copy->size() == 0) return copy;
  Dims dims = spec.shape.dims();
  auto unit = static_cast<int64_t>(SizeOf(spec.dtype));
  if (!IsAligned(data, spec.dtype)) {
    // The bytes of an element become one more axis.
    for (int64_t& stride : strides) stride *= unit;
    strides.push_back(1);
    dims.push_back(std::exchange(unit, 1));
  }
  ThreadPool this_thread(1);
  auto* const bytes = copy->mutable_data<uint8_t>();
  cpu::StridedCopy(this_thread, unit, dims, bytes, StridesOf(dims), data, strides);
  if (spec.dtype == DType::kBool) {
    std::transform(bytes, bytes + copy->size(), bytes, [](uint8_t b) { return b != 0; });
  }
  return copy;
}

// A tensor over the elements, which takes over `owner`, or a copy where kernels could not read them
// as they lie.
TensorRef ShareOrCopy(const TensorSpec& spec, const void* data, DimSpan strides,
                      UserPointer& owner) {
  Dims steps = StridesOf(spec.shape.dims());
  bool dense = true;
  for (int axis = 0; axis < strides.size(); ++axis) {
    // Producers put anything in the stride of an axis that is never stepped along.
    if (spec.shape[axis] == 1 || strides[axis] == steps[axis]) continue;
    steps[axis] = strides[axis];
    dense = false;
  }
  const int64_t size = spec.shape.size();
  if (size == 0 || !dense || !IsAligned(data, spec.dtype) || HasWideBools(spec.dtype, data, size)) {
    return CopyElements(spec, data, std::move(steps));
  }
  return Tensor::Over(spec, const_cast<void*>(data),
                      New<ForeignMemory<UserPointer>>(std::move(owner)));
}

// Fails for strides that no memory could have, and whose offsets would overflow.
Status CheckStrides(const Shape& shape, DimSpan strides) {
  for (int axis = 0; axis < strides.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (const int64_t limit = kMaxElements / (shape[axis] - 1);
        strides[axis] > limit || strides[axis] < -limit) {
      return InvalidArgument("UG_TensorFromDLPack: strides ", Dims(strides.begin(), strides.end()),
                             " of shape ", shape, " span more than ", kMaxElements, " elements");
    }
  }
  return OkStatus();
}

StatusOr<TensorRef> FromDLPack(const Managed& managed, UserPointer& owner) {
  constexpr const char* kFunction = "UG_TensorFromDLPack";
  if (managed.major != Managed::kMajor) {
    return InvalidArgument(kFunction, ": DLPack ", managed.major, ".", managed.minor,
                           " has another layout than 1.x");
  }
  if (managed.device != Managed::kCpu && managed.device != Managed::kPinnedByCuda &&
      managed.device != Managed::kPinnedByRocm) {
    return InvalidArgument(kFunction, ": the elements are on device type ", int{managed.device},
                           ", not in CPU memory");
  }
  TensorSpec spec;
  UG_ASSIGN_OR_RETURN(spec.dtype, DTypeOf(managed));
  UG_ASSIGN_OR_RETURN(spec.shape, ReadShape(kFunction, managed.dims, managed.rank, false));
  if (spec.shape.size() == 0) return Tensor::New(spec.dtype, spec.shape);
  UG_RETURN_IF_ERROR(NotNull(kFunction, {{"data", managed.data}}));
  const DimSpan strides(managed.strides, managed.strides != nullptr ? managed.rank : 0);
  UG_RETURN_IF_ERROR(CheckStrides(spec.shape, strides));
  return ShareOrCopy(spec, static_cast<const std::byte*>(managed.data) + managed.byte_offset,
                     strides, owner);
}

void CallDeleter(void* pointer) {
  auto* const managed = static_cast<Managed*>(pointer);
  if (managed != nullptr && managed->deleter != nullptr) managed->deleter(managed);
}

// Its reference keeps the tensor from being donated, and so the elements from changing.
struct Exported {
  explicit Exported(Tensor& source) : tensor(&source), strides(StridesOf(source.dims())) {
    managed.manager = this;
    managed.deleter = [](Managed* self) { delete static_cast<Exported*>(self->manager); };
    managed.flags = Managed::kReadOnly;
    if (source.size() != 0) managed.data = source.mutable_data<void>();
    managed.rank = source.rank();
    managed.code = CodeOf(source.dtype());
    managed.bits = static_cast<uint8_t>(8 * SizeOf(source.dtype()));
    managed.dims = source.dims().data();
    managed.strides = strides.data();
  }

  const TensorRef tensor;
  const Dims strides;
  Managed managed;
};

}  // namespace

extern "C" {

UG_Tensor* UG_AdoptTensor(UG_Context* ctx, UG_DataType dtype, const int64_t* dims, int32_t rank,
                          const void* data, size_t bytes, void* user, void (*destroy)(void*),
                          UG_Status* status) {
  UserPointer owner(user, destroy);
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_AdoptTensor", ctx));
    UG_ASSIGN_OR_RETURN(const TensorSpec spec,
                        ReadBuffer("UG_AdoptTensor", dtype, dims, rank, data, bytes));
    return GiveConstant(*ctx, ShareOrCopy(spec, data, {}, owner));
  });
}

DLManagedTensorVersioned* UG_TensorToDLPack(UG_Tensor* tensor, UG_Status* status) {
  return GuardNew<Managed>(status, [&]() -> StatusOr<Managed*> {
    UG_ASSIGN_OR_RETURN(const TensorRef source, ReadableTensor("UG_TensorToDLPack", tensor));
    return &(new Exported(*source))->managed;
  });
}

UG_Tensor* UG_TensorFromDLPack(UG_Context* ctx, DLManagedTensorVersioned* managed,
                               UG_Status* status) {
  UserPointer owner(managed, CallDeleter);
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_RETURN_IF_ERROR(CheckContext("UG_TensorFromDLPack", ctx));
    UG_RETURN_IF_ERROR(NotNull("UG_TensorFromDLPack", {{"managed", managed}}));
    UG_ASSIGN_OR_RETURN(TensorRef tensor, FromDLPack(*managed, owner));
    return GiveConstant(*ctx, std::move(tensor));
  });
}

}  // extern "C"
}  // namespace ug::c
