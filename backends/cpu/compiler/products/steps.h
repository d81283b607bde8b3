// The steps that run a Product, and that pack its right operand beforehand.

#ifndef UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_STEPS_H_
#define UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_STEPS_H_

#include "backends/cpu/compiler/products/product.h"
#include "backends/cpu/compiler/step.h"

namespace ug {

class ProductStep : public Step {
 public:
  // The result, addend, bias and mask must have consecutive columns. `name` lists what is fused.
  static Ref<const ProductStep> Make(const Product& product, const TensorSpec& result,
                                     const std::string& name);

  virtual const Product& product() const = 0;

  // Whether to pack a right operand that many runs share.
  virtual bool PackingPays() const = 0;
  // A step from the right operand to its packed form.
  virtual Ref<const Step> Packer() const = 0;
  // This step, but taking the packed form as its right operand.
  virtual Ref<const Step> OnPacked() const = 0;
  // Packers with equal keys do the same.
  virtual std::array<int64_t, 5> PackerKey() const = 0;
};

}  // namespace ug

#endif  // UNIGRAD_BACKENDS_CPU_COMPILER_PRODUCTS_STEPS_H_
