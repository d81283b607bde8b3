// The C signature of an op's typed wrapper, read from the record (see OpBuilder::Wrapper).

#ifndef UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_
#define UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_

#include "tools/generate/forms.h"
#include "tools/generate/text.h"

namespace ug::generate {

struct Parameter {
  // What a wrapper passes on in the language that has this spelling.
  std::string Argument(Spelling Form::*language) const;

  std::string name;
  const Form* form = nullptr;
  int input = -1;                 // The record's input that it gives,
  const AttrDef* attr = nullptr;  // or else its attribute.
  std::string default_value;      // As Spell has it; empty if the parameter is required.
  int group = -1;  // For tensors and lists: the first of the inputs that must share their dtype.
  Words peers;     // For a kOperand: the names of those of its group, its own included.
};

struct Signature {
  const OpDef* def;
  bool wrapped = false;  // The fields below are set only for an op with a wrapper.
  std::vector<Parameter> parameters;
  int returned = -1;  // The output that is returned; -1 if all go into an array.
  bool counts_outputs = false;
  // If so: the attribute that counts the results, or else the list of inputs that they match.
  Parameter counter;
};

StatusOr<Signature> ReadSignature(const OpDef& def);

// "UG_Tensor* UG_Relu(UG_Context* ctx, UG_Tensor* x, UG_Status* status)" and then `end`.
std::string Prototype(const Signature& signature, const std::string& end);

// The op's summary, the values that its attributes may take, and what it returns.
std::string Description(const Signature& op);

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_SIGNATURE_H_
