// Laying out generated text, and how it spells the parts of a record.

#ifndef UNIGRAD_TOOLS_GENERATE_TEXT_H_
#define UNIGRAD_TOOLS_GENERATE_TEXT_H_

#include <string>
#include <vector>

#include "core/context/op.h"

namespace ug::generate {

using Words = std::vector<std::string>;

inline constexpr size_t kColumns = 100;

// `head`, then `pieces` with spaces between them, in lines of kColumns. Each line after the
// first starts with `indent`, and each ends in a newline.
std::string Fill(const std::string& head, const Words& pieces, const std::string& indent);
// The same for the words of `prose`.
std::string FillProse(const std::string& head, const std::string& prose, const std::string& indent);
// The same for `items` with commas between them, and then `tail`.
std::string FillList(const std::string& head, Words items, const std::string& tail,
                     const std::string& indent);

// "values, indices".
std::string OutputNames(const OpDef& def);
// "float32, float64", or "any".
std::string Spell(DTypeSet dtypes);
// "true", "0.2", "\"NHWC\"", "[1,1]"; empty if it is unset.
std::string Spell(const Attr& value);
// What an attribute is limited to, such as "\"SAME\", \"VALID\""; empty if it is not.
std::string SpellChoices(const AttrDef& attr);

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_TEXT_H_
