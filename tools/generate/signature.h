// The C signature of an op's typed wrapper, read from the record (see OpBuilder::Wrapper).

#ifndef UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_
#define UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_

#include <string>
#include <vector>

#include "core/context/op.h"

namespace ug::generate {

struct Parameter {
  enum class Form { kTensor, kList, kInteger, kArray, kPairs, kAttribute };

  Form form;
  std::string name;  // In C.
  int index;         // Of the record's input, or for kAttribute its attribute.
  std::string type;
  bool counted;  // Whether `int32_t num_<name>` follows.
};

struct Signature {
  const OpDef* def;
  bool wrapped = false;  // The fields below are set only for an op with a wrapper.
  std::vector<Parameter> parameters;
  int returned = -1;  // The output that is returned; -1 if all go into an array.
  bool counts_outputs = false;
};

StatusOr<Signature> ReadSignature(const OpDef& def);

// "UG_Tensor* UG_Relu(UG_Context* ctx, UG_Tensor* x, UG_Status* status)" and then `end`.
std::string Prototype(const Signature& signature, const std::string& end);

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_
