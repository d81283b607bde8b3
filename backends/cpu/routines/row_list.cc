#include "backends/cpu/routines/row_list.h"

#include <algorithm>
#include <cstring>
#include <typeinfo>

#include "core/base/limits.h"

namespace ug::cpu {
namespace {

// An outer loop may keep many short lists, and a long loop may be stopped early.
constexpr int64_t kLeastBufferBytes = 256, kMostExpectedBytes = 256 << 20;
// What a list of unknown length may leave unused.
constexpr int64_t kMostSpareBytes = 4 << 20;

}  // namespace

const RowList* RowList::Of(const Tensor& list) {
  const ListStorage& storage = *list.data<ListStorage>();
  return typeid(storage) == typeid(RowList) ? static_cast<const RowList*>(&storage) : nullptr;
}

Ref<RowList> RowList::Over(const Tensor& tensor, Ref<const TensorList> empty) {
  Ref<RowList> list = New<RowList>(
      std::move(empty), TensorSpec{tensor.dtype(), Shape(DimSpan(tensor.dims()).subspan(1))});
  list->buffers_.push_back({tensor.Alias(), tensor.shape()[0]});
  list->borrowed_ = true;
  list->MoveTo(0, /*full=*/true);
  return list;
}

Ref<RowList> RowList::Edit(const Tensor& list, bool given_up, const TensorSpec& row, bool pushes) {
  const RowList* rows = Of(list);
  // Going on from a list that has been read spares whoever reads it next from doing so afresh.
  if (rows != nullptr && rows->read_ == nullptr && rows->row_ == row) {
    const auto exclusive = [](const Buffer& buffer) { return buffer.elements->Exclusive(); };
    if (given_up && list.unique() && rows->unique() &&
        (!pushes || (!rows->borrowed_ && std::ranges::all_of(rows->buffers_, exclusive)))) {
      return Ref<RowList>(const_cast<RowList*>(rows));
    }
    if (!pushes) {
      Ref<RowList> copy = New<RowList>(rows->below_, row);
      copy->under_ = rows->under_;
      copy->buffers_ = rows->buffers_;
      copy->top_ = rows->top_;
      copy->cursor_ = rows->cursor_;
      copy->borrowed_ = rows->borrowed_;
      return copy;
    }
  }
  return New<RowList>(Ref<const TensorList>(&TensorList::Of(list)), row);
}

RowList::RowList(Ref<const TensorList> below, TensorSpec row)
    : ListStorage(false),
      below_(std::move(below)),
      row_(std::move(row)),
      row_bytes_(row_.shape.size() * static_cast<int64_t>(SizeOf(row_.dtype))),
      under_(below_->size()) {}

RowList::~RowList() { Ref<TensorList>::Adopt(read_); }

const TensorList& RowList::Read() const {
  TensorList* earlier = read_;
  if (earlier != nullptr) return *earlier;
  Ref<TensorList> list = under_ == 0
                             ? New<TensorList>(below_->element_dtype(), below_->element_shape())
                             : below_->Copy();
  list->Resize(under_);
  for (int b = 0; b <= top_; ++b) {
    for (int64_t i = 0; i < RowsIn(b); ++i) {
      list->Push(buffers_[b].elements->Alias(row_.shape, i * row_.shape.size()));
    }
  }
  return *(read_.compare_exchange_strong(earlier, list.get()) ? list.Leak() : earlier);
}

TensorRef RowList::Stacked(const TensorSpec& spec) const {
  Dims dims = row_.shape.dims();
  dims.insert(dims.begin(), size());
  if (under_ > 0 || top_ < 0 || !Shape(dims).WithinLimits() || !spec.Covers({row_.dtype, dims})) {
    return nullptr;
  }
  // A few rows must not keep a large buffer alive.
  if (top_ == 0 && 2 * dims[0] >= buffers_[0].rows) return buffers_[0].elements->Alias(dims);
  TensorRef stacked = Tensor::New(row_.dtype, dims);
  std::byte* next = stacked->mutable_data();
  for (int b = 0; b <= top_; ++b) {
    next = std::copy_n(buffers_[b].elements->data(), RowsIn(b) * row_bytes_, next);
  }
  return stacked;
}

StatusOr<std::byte*> RowList::Push() {
  if (cursor_.top == cursor_.limit) UG_RETURN_IF_ERROR(Grow());
  return std::exchange(cursor_.top, cursor_.top + row_bytes_);
}

StatusOr<std::byte*> RowList::Pop() {
  if (cursor_.top == cursor_.bottom && top_ >= 0) MoveTo(top_ - 1, /*full=*/true);
  if (top_ >= 0) {
    holder_ = buffers_[top_].elements.get();
    return cursor_.top -= row_bytes_;
  }
  if (under_ == 0) return InvalidArgument("TensorListPopBack: the list is empty");
  holder_ = below_->Get(under_ - 1);
  const TensorSpec declared{below_->element_dtype(), below_->element_shape()};
  if (holder_ != nullptr ? holder_->spec() != row_ : !declared.Covers(row_)) {
    return InvalidArgument("TensorListPopBack: asked for ", row_, ", but element ", under_ - 1,
                           " is ", holder_ != nullptr ? holder_->spec() : declared);
  }
  if (holder_ == nullptr) {
    if (!zeros_) {
      zeros_ = Tensor::New(row_.dtype, row_.shape);
      std::memset(zeros_->mutable_data(), 0, row_bytes_);
    }
    holder_ = zeros_.get();
  }
  --under_;
  return holder_->mutable_data();
}

int64_t RowList::RowsIn(int buffer) const {
  return buffer < top_ ? buffers_[buffer].rows : (cursor_.top - cursor_.bottom) / row_bytes_;
}

int64_t RowList::size() const {
  int64_t rows = under_;
  for (int b = 0; b <= top_; ++b) rows += RowsIn(b);
  return rows;
}

void RowList::MoveTo(int buffer, bool full) {
  top_ = buffer;
  cursor_ = {};
  if (buffer < 0) return;
  std::byte* const bottom = buffers_[buffer].elements->mutable_data();
  std::byte* const limit = bottom + buffers_[buffer].rows * row_bytes_;
  cursor_ = {bottom, full ? limit : bottom, limit};
}

Status RowList::Grow() {
  if (top_ + 1 == std::ssize(buffers_)) {
    // What an empty list was declared to hold is not known until the run.
    const TensorSpec declared{below_->element_dtype(), below_->element_shape()};
    if (!declared.Covers(row_)) {
      return InvalidArgument("TensorListPushBack: the item is ", row_, ", but the list is of ",
                             declared);
    }
    const int64_t room = kMaxListLength - size();
    if (room == 0) {
      return InvalidArgument("TensorListPushBack: a list of ", kMaxListLength + 1,
                             " elements is past the limit of ", kMaxListLength);
    }
    const int64_t doubled = std::min(size() - under_, kMostSpareBytes / row_bytes_);
    const int64_t wanted = expected_ > 0 ? std::min(expected_, kMostExpectedBytes / row_bytes_)
                                         : kLeastBufferBytes / row_bytes_;
    const int64_t rows = std::clamp<int64_t>(std::max(doubled, wanted), 1, room);
    const int64_t slack = kSlack / static_cast<int64_t>(SizeOf(row_.dtype));
    buffers_.push_back({Tensor::New(row_.dtype, {rows * row_.shape.size() + slack}), rows});
    expected_ -= rows;
  }
  MoveTo(top_ + 1, /*full=*/false);
  return OkStatus();
}

}  // namespace ug::cpu
