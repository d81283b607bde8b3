// Destroys long chains of objects without deep recursion.

#ifndef UNIGRAD_CORE_TENSOR_CHAINED_OBJECT_H_
#define UNIGRAD_CORE_TENSOR_CHAINED_OBJECT_H_

#include "core/tensor/ref.h"

namespace ug {

// An object that may be one of a chain of any length, each holding the next. Deep in such a chain
// its destruction waits until the stack has unwound.
class ChainedObject : public Object {
 private:
  void Destroy() const final;

  mutable const ChainedObject* next_waiting_ = nullptr;
};

}  // namespace ug

#endif  // UNIGRAD_CORE_TENSOR_CHAINED_OBJECT_H_
