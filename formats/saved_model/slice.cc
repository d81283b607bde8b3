#include "formats/saved_model/slice.h"

#include <bit>
#include <cstring>

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"

namespace ug::saved_model {
namespace {

// TensorFlow's OrderedCode: n bytes of two's complement, most significant first, with the first n
// bits flipped.
void AppendOrdered(int64_t number, std::string& key) {
  const int bits = static_cast<int>(std::bit_width<uint64_t>(number < 0 ? ~number : number));
  const int length = bits / 7 + 1;
  for (int i = 0; i < length; ++i) {
    const int flipped = std::clamp(length - 8 * i, 0, 8);
    key += static_cast<char>(number >> std::min(8 * (length - 1 - i), 63) ^ 0xff00 >> flipped);
  }
}

// Calls `visit` with the offsets in the whole and in the part, and the length, of each of the box's
// rows, all in bytes.
void ForEachRow(const Box& box, const Tensor& whole, const Tensor& part,
                absl::FunctionRef<void(size_t, size_t, size_t)> visit) {
  const Dims strides = StridesOf(whole.dims());
  const int64_t width = part.rank() > 0 ? part.shape()[-1] : 1;
  const size_t size = SizeOf(whole.dtype());
  for (int64_t first = 0; first < part.size(); first += width) {
    int64_t offset = 0, rest = first;
    for (int axis = part.rank() - 1; axis >= 0; rest /= part.dims()[axis--])
      offset += (box.starts[axis] + rest % part.dims()[axis]) * strides[axis];
    visit(offset * size, first * size, width * size);
  }
}

}  // namespace

std::optional<Box> Box::Parse(std::string_view text, const Shape& whole) {
  Box box{Dims(whole.rank(), 0), Dims(whole.rank(), -1)};
  if (text.empty()) return box;
  const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
  const std::vector<std::string> extents = absl::StrSplit(words.back(), ':');
  if (words.size() != whole.rank() + 1 || extents.size() != whole.rank()) return std::nullopt;
  for (int axis = 0; axis < whole.rank(); ++axis) {
    const std::pair<std::string, std::string> extent = absl::StrSplit(extents[axis], ',');
    if (words[axis] != absl::StrCat(whole[axis])) return std::nullopt;
    if (extent.first != "-" && !(absl::SimpleAtoi(extent.first, &box.starts[axis]) &&
                                 absl::SimpleAtoi(extent.second, &box.lengths[axis]))) {
      return std::nullopt;
    }
  }
  return box.ShapeWithin(whole) ? std::optional(box) : std::nullopt;
}

std::optional<Shape> Box::ShapeWithin(const Shape& whole) const {
  if (starts.size() != whole.rank()) return std::nullopt;
  Dims dims = lengths;
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == -1) dims[axis] = whole[axis];
    if (starts[axis] < 0 || dims[axis] < 0 || starts[axis] > whole[axis] - dims[axis])
      return std::nullopt;
  }
  return Shape(dims);
}

std::string Box::Key(std::string_view name) const {
  std::string key(1, '\0');
  for (const char c : name) {
    key += c;
    if (c == '\0' || c == '\xff') key += static_cast<char>(~c);
  }
  key += {'\0', '\1', static_cast<char>(starts.empty() ? 0 : 1)};
  if (!starts.empty()) key += static_cast<char>(starts.size());
  for (int axis = 0; axis < starts.size(); ++axis) {
    AppendOrdered(starts[axis], key);
    AppendOrdered(lengths[axis], key);
  }
  return key;
}

TensorRef Box::CutFrom(const TensorRef& whole) const {
  const Shape shape = ShapeWithin(whole->shape()).value_or(Shape());
  if (shape == whole->shape()) return whole;
  TensorRef part = Tensor::New(whole->dtype(), shape);
  ForEachRow(*this, *whole, *part, [&](size_t from, size_t to, size_t bytes) {
    std::memcpy(part->mutable_data() + to, whole->data() + from, bytes);
  });
  return part;
}

void Box::Paste(const Tensor& part, Tensor& whole) const {
  ForEachRow(*this, whole, part, [&](size_t to, size_t from, size_t bytes) {
    std::memcpy(whole.mutable_data() + to, part.data() + from, bytes);
  });
}

}  // namespace ug::saved_model
