// A list of tensors of one dtype and shape, kept as the rows of a buffer. A loop pushes and pops
// its residuals so without making a tensor of any.

#ifndef UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_LIST_H_
#define UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_LIST_H_

#include <atomic>

#include "core/tensor/list.h"

namespace ug::cpu {

// The rows lie on top of the first elements of an ordinary list. One that outgrows its buffer goes
// on in another, so rows never move.
class RowList final : public ListStorage {
 public:
  // Within the top buffer. Generated code moves `top` too, while it is short of the other two.
  struct Cursor {
    std::byte* bottom = nullptr;
    std::byte* top = nullptr;
    std::byte* limit = nullptr;
  };

  // Whoever fills a pushed row may write this many bytes past its end.
  static constexpr int64_t kSlack = 64;

  // Whether there can be rows of this spec.
  static bool Holds(const TensorSpec& row) { return row.is_static() && row.shape.size() > 0; }

  // Null unless the variant tensor is such a list.
  static const RowList* Of(const Tensor& list);
  // The slices of `tensor`, which it shares. `empty` has what is declared of them.
  static Ref<RowList> Over(const Tensor& tensor, Ref<const TensorList> empty);
  // A version of a list of `row`s to pop from or, with `pushes`, also to push onto. That is the
  // list itself if it can be, which needs the tensor to be `given_up` by its only holder.
  static Ref<RowList> Edit(const Tensor& list, bool given_up, const TensorSpec& row, bool pushes);

  RowList(Ref<const TensorList> below, TensorSpec row);
  ~RowList() override;

  const TensorList& Read() const override;
  // The rows along a new first axis. Null unless they are the whole list, and are as `spec` says.
  TensorRef Stacked(const TensorSpec& spec) const;

  Cursor& cursor() { return cursor_; }
  // Has the next buffer made large enough for this many pushes.
  void Expect(int64_t pushes) { expected_ = pushes; }
  // These give the address of the row. A popped one lasts as long as `holder` does.
  StatusOr<std::byte*> Push();
  StatusOr<std::byte*> Pop();
  Tensor& holder() const { return *holder_; }

 private:
  struct Buffer {
    TensorRef elements;
    int64_t rows;  // That it has room for. All below the top one are full.
  };

  int64_t RowsIn(int buffer) const;
  int64_t size() const;
  void MoveTo(int buffer, bool full);
  Status Grow();

  const Ref<const TensorList> below_;
  const TensorSpec row_;
  const int64_t row_bytes_;
  int64_t under_ = 0;  // How many elements of `below_` are still part of it.
  absl::InlinedVector<Buffer, 2, PoolAllocator<Buffer>> buffers_;
  int top_ = -1;  // The buffers above it have been popped empty.
  Cursor cursor_;
  int64_t expected_ = 0;
  bool borrowed_ = false;  // The buffer is a tensor of someone else's, with no slack.
  TensorRef zeros_;        // Stands for an element of `below_` that was never set.
  Tensor* holder_ = nullptr;
  mutable std::atomic<TensorList*> read_ = nullptr;
};

}  // namespace ug::cpu

#endif  // UNIGRAD_BACKENDS_CPU_ROUTINES_ROW_LIST_H_
