// What the wrappers of several bindings need to know of a signature.

#ifndef UNIGRAD_TOOLS_GENERATE_BINDING_H_
#define UNIGRAD_TOOLS_GENERATE_BINDING_H_

#include <string>
#include <vector>

#include "tools/generate/signature.h"

namespace ug::generate {

// The first of the inputs that must have the dtype of `parameter`; -1 unless it takes tensors.
int DTypeGroup(const Signature& op, const Parameter& parameter);

// The names of the tensor parameters that must have the dtype of `parameter`, itself included, if
// there are several. Each of those may be given as a number.
std::vector<std::string> DTypePeers(const Signature& op, const Parameter& parameter);

// Of an op whose results are a list: the attribute that counts them, or else the list of inputs
// that they match.
const Parameter& OutputCounter(const Signature& op);

// The op's summary, the values that its attributes may take, and what it returns.
std::string Description(const Signature& op);

// `head`, `items` with commas between them, and `tail`. Further lines start with `indent`.
std::string FillList(const std::string& head, std::vector<std::string> items,
                     const std::string& tail, const std::string& indent);

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_BINDING_H_
