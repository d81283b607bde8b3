// Non-maximum suppression. The op's loop compares each selected box with all others. Here a box is
// compared only when it has the best score, which most never have.

#include <algorithm>
#include <cmath>

#include "backends/cpu/kernels/kernel.h"
#include "core/platform/interruption.h"
#include "core/tensor/allocator.h"

namespace ug {
namespace {

template <typename T>
class Suppressor {
 public:
  explicit Suppressor(const KernelCall& k)
      : size_(k.in(1).dims()[2]),
        count_(k.out().dims()[2]),
        overlaps_(k.op.Bool("overlaps")),
        threshold_(*k.in(3).data<T>()),
        least_(*k.in(4).data<T>()),
        sigma_(*k.in(5).data<T>()),
        heap_(size_ * sizeof(Candidate)),
        kept_(std::min(size_, count_) * sizeof(Box)) {}

  // For one class of one image.
  void Run(const T* boxes, const T* scores, int32_t* selected) const {
    auto* const heap = heap_.data<Candidate>();
    Box* const kept = kept_.data<Box>();
    Candidate* end = heap;
    for (int32_t i = 0; i < size_; ++i) {
      if (scores[i] > least_) *end++ = {scores[i], i, 0};
    }
    std::make_heap(heap, end);
    int32_t done = 0;
    while (done < count_ && end != heap && !ShouldStop(kCyclesPerPair * (done + 1))) {
      std::pop_heap(heap, end--);
      Candidate& next = *end;
      const Box box = overlaps_ ? Box() : Box::At(boxes + 4 * int64_t{next.index});
      const T before = next.score;
      for (; next.compared < done && next.score > least_; ++next.compared) {
        const T overlap = overlaps_ ? boxes[selected[next.compared] * size_ + next.index]
                                    : kept[next.compared].Overlap(box);
        if (sigma_ > 0) {
          next.score =
              std::min(next.score, next.score * std::exp(overlap * (T{-0.5} / sigma_) * overlap));
        } else if (overlap > threshold_) {
          next.score = least_;
        }
      }
      if (next.score == before) {
        kept[done] = box;
        selected[done++] = next.index;
      } else if (next.score > least_) {
        std::push_heap(heap, ++end);
      }
    }
    std::fill(selected + done, selected + count_, -1);
  }

  static constexpr int64_t kCyclesPerPair = 10;

 private:
  struct Candidate {
    bool operator<(const Candidate& other) const {
      return score < other.score || (score == other.score && index > other.index);
    }

    T score;
    int32_t index;
    int32_t compared;  // With so many of the selected boxes.
  };

  struct Box {
    static Box At(const T* c) {
      return {std::min(c[0], c[2]), std::min(c[1], c[3]), std::max(c[0], c[2]),
              std::max(c[1], c[3]), std::abs((c[2] - c[0]) * (c[3] - c[1]))};
    }

    T Overlap(const Box& other) const {
      const T height = std::min(bottom, other.bottom) - std::max(top, other.top);
      const T width = std::min(right, other.right) - std::max(left, other.left);
      if (!(height > 0 && width > 0 && area > 0 && other.area > 0)) return 0;
      const T both = height * width;
      return both / (area + other.area - both);
    }

    T top, left, bottom, right, area;
  };

  const int64_t size_, count_;
  const bool overlaps_;
  const T threshold_, least_, sigma_;
  const Block heap_, kept_;
};

template <typename T>
Status SuppressAs(const KernelCall& k) {
  const Tensor &boxes = k.in(0), &scores = k.in(1);
  const int64_t sets = boxes.dims()[1], classes = scores.dims()[1], size = scores.dims()[2];
  const int64_t count = k.out().dims()[2];
  if (size > INT32_MAX) return k.op.Error("int32 cannot count ", size, " boxes");
  k.pool.For(scores.dims()[0] * classes, size * Suppressor<T>::kCyclesPerPair,
             [&](int64_t begin, int64_t end) {
               const Suppressor<T> suppressor(k);
               for (int64_t i = begin; i < end; ++i) {
                 const int64_t set = sets == 1 ? i / classes : i;
                 suppressor.Run(boxes.data<T>() + set * size * boxes.dims()[3],
                                scores.data<T>() + i * size,
                                k.out().mutable_data<int32_t>() + i * count);
               }
             });
  return OkStatus();
}

}  // namespace

void AddSuppressionKernels(KernelTable& kernels) {
  kernels.Compute("_Suppress", [](const KernelCall& k) {
    return k.in(1).dtype() == DType::kFloat32 ? SuppressAs<float>(k) : SuppressAs<double>(k);
  });
}

}  // namespace ug
