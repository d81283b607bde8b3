#include "tools/command/tune/loss.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace ug::command {
namespace {

constexpr std::array kNames = {"cross-entropy", "binary-cross-entropy", "mse", "mae", "huber"};
// Of a sum of probabilities, which may have been rounded to 16 bits.
constexpr double kSumTolerance = 0.02;
constexpr int64_t kElementsCheckedAtOnce = 1 << 18;
constexpr int64_t kLastAxis = -1;

std::string RowsOf(const Sizes& row_shape) {
  std::string text = "[n";
  for (const int64_t size : row_shape) text += "," + std::to_string(size);
  return text + "]";
}

Sizes Without(Sizes shape, int axis) {
  shape.erase(shape.begin() + axis);
  return shape;
}

UG_Tensor* Like(UG_Context* ctx, const UG_Tensor* x, double value, UG_Status* status) {
  return UG_NewScalar(ctx, UG_TensorType(x), value, status);
}

UG_Tensor* Within(UG_Context* ctx, UG_Tensor* x, double low, double high, UG_Status* status) {
  return UG_LogicalAnd(ctx, UG_GreaterEqual(ctx, x, Like(ctx, x, low, status), status),
                       UG_LessEqual(ctx, x, Like(ctx, x, high, status), status), status);
}

bool AllTrue(const UG_Tensor* bools, UG_Status* status) {
  const auto* const first = static_cast<const bool*>(UG_TensorData(bools, status));
  return Ok(status) && std::count(first, first + UG_TensorSize(bools), false) == 0;
}

// A probability that has been rounded to 0 costs much, but not infinitely much.
UG_Tensor* LogOfProbability(UG_Context* ctx, UG_Tensor* p, UG_Status* status) {
  return UG_Log(ctx, UG_Maximum(ctx, p, Like(ctx, p, 1e-30, status), status), status);
}

}  // namespace

Loss::Loss(UG_Context* ctx, const Tuning& options, const Head& head, const Prediction& sample,
           Sizes row_shape, const Column& target, UG_Status* status)
    : target_(target),
      row_shape_(std::move(row_shape)),
      dtype_(UG_DataTypeWidened(UG_TensorType(head.output))),
      kind_(static_cast<Kind>(std::ranges::find(kNames, options.loss) - kNames.begin())) {
  if (Ok(status)) FindClasses(options, head, status);
  if (Ok(status) && has_accuracy()) ChooseWhatToRead(ctx, options, head, sample, status);
  const int64_t at_once = 1 + kElementsCheckedAtOnce / std::max<int64_t>(Product(row_shape_), 1);
  for (int64_t first = 0; Ok(status) && first < target.num_rows(); first += at_once) {
    Rows rows(std::min(at_once, target.num_rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    CheckTarget(Owned<UG_Context>(UG_NewScope(ctx, status)).get(), rows, status);
  }
}

const char* Loss::name() const { return kNames[kind_]; }

std::string Loss::Describe() const {
  if (after_ == 1) return name();
  return name() + (" over the " + std::to_string(classes_) + " classes of " + RowsOf(row_shape_));
}

void Loss::FindClasses(const Tuning& options, const Head& head, UG_Status* status) {
  const Sizes given = WithoutOnes(target_.row_shape());
  const bool alike = given == WithoutOnes(row_shape_);
  const std::string shapes = "'" + head.name + "' is " + RowsOf(row_shape_) + ", and " +
                             target_.place() + " is " + RowsOf(target_.row_shape());
  if (Product(row_shape_) == 0) return Fail(status, shapes + ": there is nothing to compare");
  if (!has_accuracy()) {
    if (!alike) Fail(status, shapes + ": " + name() + " needs them to have one shape");
    return;
  }

  // Axes are those of a row. The classes are on the last, or as in PyTorch's images on the first.
  const int rank = Count(row_shape_);
  std::vector<int> axes;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (row_shape_[axis] > 1) axes.push_back(axis);
  }
  if (axes.size() > 2) axes = {axes.front(), axes.back()};
  if (options.class_axis) {
    axes = {*options.class_axis + (*options.class_axis < 0 ? rank : -1)};
    if (axes[0] < 0 || axes[0] >= rank) {
      return Fail(status, "--class-axis: '" + head.name + "' is " + RowsOf(row_shape_) +
                              ", whose classes cannot be on that axis");
    }
  }
  if (!alike) {
    labels_ = true;
    std::erase_if(axes, [&](int axis) { return WithoutOnes(Without(row_shape_, axis)) != given; });
    if (axes.empty()) {
      return Fail(status, shapes + ": " + name() +
                              " needs the output's shape, or that without the axis of the classes");
    }
    if (axes.size() > 1) return Fail(status, shapes + ": say which is --class-axis");
  }
  for (int axis = 0; !axes.empty() && axis < rank; ++axis) {
    (axis < axes[0] ? before_ : axis == axes[0] ? classes_ : after_) *= row_shape_[axis];
  }
  // A softmax of one score is always 1: such a score is for two classes.
  if (classes_ == 1) kind_ = kBinary;
}

void Loss::ChooseWhatToRead(UG_Context* ctx, const Tuning& options, const Head& head,
                            const Prediction& sample, UG_Status* status) {
  if (options.output_is == "logits") return;
  if (head.activation == "Sigmoid") {
    kind_ = kBinary;
    reads_ = Reads::kScores;
  } else if (head.activation == "Softmax" && kind_ == kCrossEntropy && after_ == 1 &&
             UG_TensorDim(sample.scores, UG_TensorRank(sample.scores) - 1) == classes_) {
    reads_ = Reads::kScores;
  } else if (!head.activation.empty() || options.output_is == "probabilities") {
    reads_ = Reads::kProbabilities;
  } else if (classes_ > 1) {
    // A softmax that is written out, or is on another axis, shows in the values.
    UG_Tensor* const p = ByClass(ctx, UG_Cast(ctx, sample.output, dtype_, status), status);
    UG_Tensor* const sums = UG_Sum(ctx, p, &kLastAxis, 1, 0, status);
    const double tolerance = UG_TensorType(head.output) == dtype_ ? 1e-4 : kSumTolerance;
    if (AllTrue(Within(ctx, p, 0, 1, status), status) &&
        AllTrue(Within(ctx, sums, 1 - tolerance, 1 + tolerance, status), status)) {
      reads_ = Reads::kProbabilities;
    }
  }
}

void Loss::CheckTarget(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  UG_Tensor* const y = target_.Convert(ctx, target_.Read(ctx, rows, status), rows,
                                       labels_ ? UG_FLOAT64 : dtype_, status);
  if (labels_) {
    UG_Tensor* const whole = UG_Equal(ctx, y, UG_Floor(ctx, y, status), status);
    UG_Tensor* const known = Within(ctx, y, 0, static_cast<double>(classes_ - 1), status);
    target_.Require(ctx, UG_LogicalAnd(ctx, whole, known, status), y, rows,
                    ", but the model's classes are 0 to " + std::to_string(classes_ - 1), status);
  } else if (has_accuracy()) {
    target_.Require(ctx, Within(ctx, y, 0, 1, status), y, rows,
                    std::string(", but ") + name() + " needs it to be from 0 to 1", status);
  } else {
    target_.Require(ctx, UG_IsFinite(ctx, y, status), y, rows, "", status);
  }
  if (labels_ || kind_ != kCrossEntropy) return;
  UG_Tensor* const sums = UG_Sum(ctx, ByClass(ctx, y, status), &kLastAxis, 1, 0, status);
  target_.Require(ctx, Within(ctx, sums, 1 - kSumTolerance, 1 + kSumTolerance, status), sums, rows,
                  ", not 1. For labels that do not exclude each other, use binary-cross-entropy; "
                  "for classes on another axis, --class-axis",
                  status, "has classes that add up to");
}

UG_Tensor* Loss::ReadTarget(UG_Context* ctx, const Rows& rows, UG_Status* status) const {
  return UG_Cast(ctx, target_.Read(ctx, rows, status), labels_ ? UG_INT32 : dtype_, status);
}

UG_Tensor* Loss::ByClass(UG_Context* ctx, UG_Tensor* tensor, UG_Status* status) const {
  if (after_ > 1) {
    constexpr int64_t kOrder[] = {0, 2, 1};
    tensor =
        UG_Transpose(ctx, AsRows(ctx, tensor, -1, {classes_, after_}, status), kOrder, 3, status);
  }
  return AsRows(ctx, tensor, -1, {classes_}, status);
}

Loss::Terms Loss::CrossEntropy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y,
                               UG_Status* status) const {
  x = ByClass(ctx, reads_ == Reads::kProbabilities ? LogOfProbability(ctx, x, status) : x, status);
  y = labels_ ? AsRows(ctx, y, -1, {}, status) : ByClass(ctx, y, status);
  UG_Tensor* const right = labels_ ? y : UG_ArgMax(ctx, y, 1, UG_INT32, status);
  return {labels_ ? UG_SparseSoftmaxCrossEntropyWithLogits(ctx, x, y, status)
                  : UG_SoftmaxCrossEntropyWithLogits(ctx, x, y, status),
          UG_Equal(ctx, UG_ArgMax(ctx, x, 1, UG_INT32, status), right, status)};
}

Loss::Terms Loss::BinaryCrossEntropy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y,
                                     UG_Status* status) const {
  UG_Tensor* const zero = Like(ctx, x, 0, status);
  UG_Tensor* const one = Like(ctx, x, 1, status);
  if (reads_ == Reads::kProbabilities) {
    x = UG_Sub(ctx, LogOfProbability(ctx, x, status),
               LogOfProbability(ctx, UG_Sub(ctx, one, x, status), status), status);
  }
  if (!labels_) {
    y = AsRows(ctx, y, -1, {Product(row_shape_)}, status);
    UG_Tensor* const right = UG_Greater(ctx, y, Like(ctx, y, 0.5, status), status);
    return {UG_SigmoidCrossEntropyWithLogits(ctx, x, y, status),
            UG_Equal(ctx, UG_Greater(ctx, x, zero, status), right, status)};
  }
  x = ByClass(ctx, x, status);
  y = AsRows(ctx, y, -1, {}, status);
  UG_Tensor* const one_hot = UG_OneHot(ctx, y, classes_, one, zero, kLastAxis, status);
  return {UG_SigmoidCrossEntropyWithLogits(ctx, x, one_hot, status),
          UG_Equal(ctx, UG_ArgMax(ctx, x, 1, UG_INT32, status), y, status)};
}

Loss::Terms Loss::Compare(UG_Context* ctx, const Prediction& prediction, UG_Tensor* target,
                          UG_Status* status) const {
  const int64_t count = UG_TensorDim(target, 0);
  const Sizes flat = {Product(row_shape_)};
  UG_Tensor* x = reads_ == Reads::kScores ? prediction.scores : prediction.output;
  x = AsRows(ctx, UG_Cast(ctx, x, dtype_, status), count, flat, status);
  Terms terms{};
  if (has_accuracy()) {
    terms = kind_ == kBinary ? BinaryCrossEntropy(ctx, x, target, status)
                             : CrossEntropy(ctx, x, target, status);
  } else {
    UG_Tensor* const error = UG_Sub(ctx, x, AsRows(ctx, target, count, flat, status), status);
    terms = {(kind_ == kSquared ? UG_Square : UG_Abs)(ctx, error, status),
             UG_ZerosLike(ctx, error, status)};
  }
  if (kind_ == kHuber) {
    // e^2 / 2 up to 1, and then e - 1/2.
    UG_Tensor* const near = UG_Minimum(ctx, terms.loss, Like(ctx, x, 1, status), status);
    UG_Tensor* const half = UG_Mul(ctx, near, Like(ctx, x, 0.5, status), status);
    terms.loss = UG_Mul(ctx, near, UG_Sub(ctx, terms.loss, half, status), status);
  }
  const auto mean_by_row = [&](UG_Tensor* values) {
    values = AsRows(ctx, UG_Cast(ctx, values, dtype_, status), count, {-1}, status);
    return UG_Mean(ctx, values, &kLastAxis, 1, 0, status);
  };
  return {mean_by_row(terms.loss), mean_by_row(terms.accuracy)};
}

}  // namespace ug::command
