#include "extensions/mpi/collectives.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <vector>

#include "extensions/mpi/world.h"
#include "unigrad/ops.h"
#include "unigrad/status.h"
#include "unigrad/tensor.h"
#include "unigrad/zero_copy.h"

namespace ug::mpi {
namespace {

// Tensors stream through a bucket of this size, one message for each filling. So small ones share a
// message, and no count comes near the 2^31 that MPI allows.
constexpr size_t kBucketBytes = size_t{16} << 20;

std::atomic<double> seconds = 0;

struct Free {
  void operator()(void* memory) const { std::free(memory); }
};
using Memory = std::unique_ptr<void, Free>;

// A stretch of elements, with the place for their results.
struct Run {
  const void* from;
  void* to;
  size_t size;
};

// "float32[2,3]". An empty vector of bools is what stands in for a NULL input.
std::string Describe(const UG_Tensor* tensor) {
  std::string text = std::string(UG_DataTypeName(UG_TensorType(tensor))) + "[";
  for (int32_t axis = 0; axis < UG_TensorRank(tensor); ++axis) {
    text += (axis > 0 ? "," : "") + std::to_string(UG_TensorDim(tensor, axis));
  }
  text += "]";
  return text == "bool[0]" ? "nothing" : text;
}

// One collective. All that may fail on one rank alone happens before the ranks agree to go ahead.
class Exchange {
 public:
  Exchange(Tensors inputs, std::string intent) : inputs_(inputs) {
    for (const UG_Tensor* input : inputs) {
      intent += (results_.empty() ? " of " : ", ") + Describe(input);
      results_.emplace_back(std::malloc(UG_TensorByteSize(input) + 1));
    }
    if (bucket_ == nullptr) bucket_ = std::malloc(kBucketBytes);
    const bool ready = bucket_ != nullptr && std::ranges::count(results_, Memory()) == 0;
    communicator_ = world_.Agree(ready ? intent : "is out of memory");
    if (!ready) throw std::bad_alloc();
  }
  ~Exchange() { seconds += std::chrono::duration<double>(Clock::now() - start_).count(); }

  const World& world() const { return world_; }
  MPI_Comm communicator() const { return communicator_; }

  // The inputs of one dtype, in real numbers; or for 0 all inputs, in bytes.
  std::vector<Run> Runs(UG_DataType dtype) const {
    std::vector<Run> runs;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      if (dtype != 0 && UG_TensorType(inputs_[i]) != dtype) continue;
      const int parts = UG_DataTypeIsComplex(dtype) != 0 ? 2 : 1;
      const size_t size =
          dtype != 0 ? parts * UG_TensorSize(inputs_[i]) : UG_TensorByteSize(inputs_[i]);
      if (size > 0) runs.push_back({UG_TensorData(inputs_[i], nullptr), results_[i].get(), size});
    }
    return runs;
  }

  // Packs elements of type T as Wire, lets `send` replace each bucketful, and unpacks that.
  template <typename T, typename Wire, typename Send>
  void Stream(std::vector<Run> runs, Send send) {
    constexpr size_t kRoom = kBucketBytes / sizeof(Wire);
    auto* const bucket = static_cast<Wire*>(bucket_);
    for (auto next = runs.begin(); next != runs.end();) {
      size_t filled = 0;
      for (auto run = next; run != runs.end() && filled < kRoom; ++run) {
        const size_t size = std::min(run->size, kRoom - filled);
        std::copy_n(static_cast<const T*>(run->from), size, bucket + filled);
        filled += size;
      }
      send(std::span(bucket, filled));
      for (size_t taken = 0; taken < filled;) {
        const size_t size = std::min(next->size, filled - taken);
        next->to = std::copy_n(bucket + taken, size, static_cast<T*>(next->to));
        next->from = static_cast<const T*>(next->from) + size;
        taken += size;
        if ((next->size -= size) == 0) ++next;
      }
    }
  }

  void Deliver(UG_Context* scope, UG_Tensor** outputs, UG_Status* status) {
    for (size_t i = 0; i < inputs_.size(); ++i) {
      const UG_Tensor* like = inputs_[i];
      void* const data = results_[i].release();
      outputs[i] =
          UG_AdoptTensor(scope, UG_TensorType(like), UG_TensorDims(like), UG_TensorRank(like), data,
                         UG_TensorByteSize(like), data, std::free, status);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Kept from one collective to the next, under the lock that a World holds.
  static inline void* bucket_ = nullptr;

  const World world_;
  const Clock::time_point start_ = Clock::now();
  const Tensors inputs_;
  std::vector<Memory> results_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
};

template <typename T, typename Wire>
void Reduce(Exchange& exchange, UG_DataType dtype, MPI_Datatype wire, bool mean) {
  exchange.Stream<T, Wire>(exchange.Runs(dtype), [&](std::span<Wire> bucket) {
    Check("MPI_Allreduce",
          MPI_Allreduce(MPI_IN_PLACE, bucket.data(), static_cast<int>(bucket.size()), wire, MPI_SUM,
                        exchange.communicator()));
    if (!mean) return;
    const auto ranks = static_cast<Wire>(exchange.world().size());
    for (Wire& sum : bucket) sum /= ranks;
  });
}

}  // namespace

void AllReduce(UG_Context* scope, Tensors inputs, bool mean, UG_Tensor** outputs,
               UG_Status* status) {
  // MPI has no 16-bit floats, so they are summed as the float32 that they widen to.
  std::vector<UG_Tensor*> terms(inputs.begin(), inputs.end());
  for (UG_Tensor*& term : terms) {
    const UG_DataType dtype = UG_TensorType(term), wide = UG_DataTypeWidened(dtype);
    if (UG_DataTypeIsFloat(dtype) != 0 && wide != dtype) term = UG_Cast(scope, term, wide, status);
  }
  if (UG_GetCode(status) != UG_OK) return;
  Exchange exchange(terms, mean ? "takes the mean" : "takes the sum");
  Reduce<float, float>(exchange, UG_FLOAT32, MPI_FLOAT, mean);
  Reduce<double, double>(exchange, UG_FLOAT64, MPI_DOUBLE, mean);
  Reduce<float, float>(exchange, UG_COMPLEX64, MPI_FLOAT, mean);
  Reduce<double, double>(exchange, UG_COMPLEX128, MPI_DOUBLE, mean);
  Reduce<int64_t, int64_t>(exchange, UG_INT64, MPI_INT64_T, mean);
  Reduce<uint64_t, uint64_t>(exchange, UG_UINT64, MPI_UINT64_T, mean);
  // Narrow integers travel widened, so that their mean cannot overflow.
  Reduce<int32_t, int64_t>(exchange, UG_INT32, MPI_INT64_T, mean);
  Reduce<uint32_t, int64_t>(exchange, UG_UINT32, MPI_INT64_T, mean);
  Reduce<int16_t, int64_t>(exchange, UG_INT16, MPI_INT64_T, mean);
  Reduce<uint16_t, int64_t>(exchange, UG_UINT16, MPI_INT64_T, mean);
  Reduce<int8_t, int32_t>(exchange, UG_INT8, MPI_INT32_T, mean);
  Reduce<uint8_t, int32_t>(exchange, UG_UINT8, MPI_INT32_T, mean);
  Reduce<bool, int32_t>(exchange, UG_BOOL, MPI_INT32_T, mean);
  exchange.Deliver(scope, outputs, status);
  for (size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] != inputs[i])
      outputs[i] = UG_Cast(scope, outputs[i], UG_TensorType(inputs[i]), status);
  }
}

void Broadcast(UG_Context* scope, Tensors inputs, int64_t root, UG_Tensor** outputs,
               UG_Status* status) {
  Exchange exchange(inputs, "takes rank " + std::to_string(root) + "'s copy");
  if (const int size = exchange.world().size(); root < 0 || root >= size) {
    throw Error{UG_INVALID_ARGUMENT,
                "root " + std::to_string(root) + " is outside [0, " + std::to_string(size) + ")"};
  }
  exchange.Stream<char, char>(exchange.Runs(0), [&](std::span<char> bucket) {
    Check("MPI_Bcast", MPI_Bcast(bucket.data(), static_cast<int>(bucket.size()), MPI_BYTE,
                                 static_cast<int>(root), exchange.communicator()));
  });
  exchange.Deliver(scope, outputs, status);
}

double SecondsInCollectives() { return seconds; }

}  // namespace ug::mpi
