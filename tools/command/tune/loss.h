// Compares the model's output with the target. Nothing broadcasts.

#ifndef UNIGRAD_TOOLS_COMMAND_TUNE_LOSS_H_
#define UNIGRAD_TOOLS_COMMAND_TUNE_LOSS_H_

#include <string>

#include "tools/command/tune/network.h"

namespace ug::command {

class Loss {
 public:
  // `sample` is a prediction whose output has rows of `row_shape`. Fails unless every row of
  // `target`, which must outlive this, suits that.
  Loss(UG_Context* ctx, const Tuning& options, const Head& head, const Prediction& sample,
       Sizes row_shape, const Column& target, UG_Status* status);

  // Such as "cross-entropy".
  const char* name() const;
  // The same, and where the classes are if that is not the last axis.
  std::string Describe() const;
  bool has_accuracy() const { return kind_ == kCrossEntropy || kind_ == kBinary; }
  // That of the terms.
  UG_DataType dtype() const { return dtype_; }

  UG_Tensor* ReadTarget(UG_Context* ctx, const Rows& rows, UG_Status* status) const;

  // A vector of each, with the mean over each row. With no accuracy that is zeros.
  struct Terms {
    UG_Tensor* loss;
    UG_Tensor* accuracy;
  };
  Terms Compare(UG_Context* ctx, const Prediction& prediction, UG_Tensor* target,
                UG_Status* status) const;

 private:
  enum Kind { kCrossEntropy, kBinary, kSquared, kAbsolute, kHuber };
  // What a cross-entropy reads.
  enum class Reads { kOutput, kProbabilities, kScores };

  void FindClasses(const Tuning& options, const Head& head, UG_Status* status);
  void ChooseWhatToRead(UG_Context* ctx, const Tuning& options, const Head& head,
                        const Prediction& sample, UG_Status* status);
  void CheckTarget(UG_Context* ctx, const Rows& rows, UG_Status* status) const;
  // [rows * places, classes], from a tensor of the output's elements.
  UG_Tensor* ByClass(UG_Context* ctx, UG_Tensor* tensor, UG_Status* status) const;
  Terms CrossEntropy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) const;
  Terms BinaryCrossEntropy(UG_Context* ctx, UG_Tensor* x, UG_Tensor* y, UG_Status* status) const;

  const Column& target_;
  const Sizes row_shape_;
  const UG_DataType dtype_;
  Kind kind_;
  Reads reads_ = Reads::kOutput;
  // A row of the output is [before, classes, after].
  int64_t before_ = 1;
  int64_t classes_ = 1;
  int64_t after_ = 1;
  bool labels_ = false;  // The target has the number of a class, and not a value for each.
};

}  // namespace ug::command

#endif  // UNIGRAD_TOOLS_COMMAND_TUNE_LOSS_H_
