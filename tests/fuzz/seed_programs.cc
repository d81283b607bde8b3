#include "tests/fuzz/seed_programs.h"

#include <algorithm>
#include <sstream>

#include "tests/core/ops/rows.h"
#include "tests/support/program.h"
#include "unigrad/unigrad.h"

namespace ug::fuzz {
namespace {

using test::Printed;

std::string AttributeOfRow(const test::Row& row, const harness::Attribute& attribute) {
  if (attribute.kind == UG_ATTR_STRING) return attribute.text;
  if (attribute.kind == UG_ATTR_INT_LIST) return harness::ToString(attribute.list);
  const UG_OpInfo* info = UG_FindOpInfo(row.op.c_str());
  for (int i = 0; i < UG_OpInfoNumAttrs(info); ++i) {
    if (attribute.name != UG_OpInfoAttrName(info, i)) continue;
    const UG_AttrKind kind = UG_OpInfoAttrKind(info, i);
    if (kind == UG_ATTR_TYPE) return UG_DataTypeName(static_cast<UG_DataType>(attribute.number));
    if (kind == UG_ATTR_BOOL) return attribute.number != 0 ? "true" : "false";
    if (kind == UG_ATTR_FLOAT) return std::to_string(attribute.number);
  }
  return Printed(attribute.number);
}

}  // namespace

Texts ProgramsOfOpTable() {
  constexpr size_t kMostElements = 300;
  Texts programs;
  for (const test::Row& row : test::Rows::All()) {
    const auto large = [](const test::Operand& operand) {
      return harness::CountOf(operand.array.shape) > kMostElements;
    };
    if (row.error_code != UG_OK || std::ranges::any_of(row.operands, large)) continue;
    std::string text = row.op;
    for (const harness::Attribute& attribute : row.attributes) {
      text += " " + attribute.name + "=" + AttributeOfRow(row, attribute);
    }
    for (const test::Operand& operand : row.operands) {
      text += " " + (UG_DataTypeName(operand.array.dtype) + harness::ToString(operand.array.shape));
      std::string values;
      for (const double value : operand.array.values) values += "," + Printed(value);
      if (!values.empty()) text += "(" + values.substr(1) + ")";
    }
    programs.push_back(text + "\n");
  }
  return programs;
}

Texts ProgramsOfFile(const std::string& name) {
  Texts programs(1);
  std::istringstream lines(TestFile("fuzz/seeds/" + name));
  for (std::string line; std::getline(lines, line);) {
    if (line.empty()) programs.emplace_back();
    if (!line.empty() && !line.starts_with('#')) programs.back() += line + "\n";
  }
  std::erase(programs, "");
  return programs;
}

}  // namespace ug::fuzz
