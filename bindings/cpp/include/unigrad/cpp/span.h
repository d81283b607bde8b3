// Borrowed arrays.

#ifndef UNIGRAD_CPP_SPAN_H_
#define UNIGRAD_CPP_SPAN_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

namespace unigrad {

// A read-only view of a list in braces, or of any contiguous container. It does not own them.
template <typename T>
class Span {
 public:
  using value_type = T;
  using const_iterator = const T*;

  Span() = default;
  Span(const T* data, size_t size) : data_(data), size_(size) {}
  Span(std::initializer_list<T> items) : Span(items.begin(), items.size()) {}
  template <typename Container,
            typename = std::enable_if_t<std::is_convertible_v<
                decltype(std::data(std::declval<const Container&>())), const T*>>>
  Span(const Container& items) : Span(std::data(items), std::size(items)) {}

  const T* data() const { return data_; }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  const T& operator[](size_t index) const { return data_[index]; }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

// A shape, axes or the like.
using Ints = Span<int64_t>;

}  // namespace unigrad

#endif  // UNIGRAD_CPP_SPAN_H_
