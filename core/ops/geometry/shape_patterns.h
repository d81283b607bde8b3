// Shape rules for ops whose inputs have fixed ranks, written as patterns:
//
//   UG_ASSIGN_OR_RETURN(const NamedSizes size, MatchShapes(s, {"n4", "n", ""}));
//   return s.Output(DType::kInt32, {size['n']});

#ifndef UNIGRAD_CORE_OPS_GEOMETRY_SHAPE_PATTERNS_H_
#define UNIGRAD_CORE_OPS_GEOMETRY_SHAPE_PATTERNS_H_

#include <array>
#include <initializer_list>
#include <string_view>

#include "core/context/algebra.h"
#include "core/context/inference.h"

namespace ug {

// The size that each of the letters 'a' to 'z' stands for, or kUnknown.
struct NamedSizes {
  int64_t operator[](char letter) const { return sizes[letter - 'a']; }

  std::array<int64_t, 26> sizes;
};

// Checks the leading inputs, each against a pattern with a character for each axis. A digit is a
// size, and a letter stands for one size wherever it is. The pattern "*" takes any shape.
StatusOr<NamedSizes> MatchShapes(const Inference& s,
                                 std::initializer_list<std::string_view> patterns);

// Fails unless the int attribute is within [least, most].
Status RequireAttribute(const Op& op, std::string_view name, int64_t least, int64_t most);

// An input that the shape rule takes only as a scalar, in `dtype` and known to be one.
Expr AsScalar(const Expr& x, DType dtype);

}  // namespace ug

#endif  // UNIGRAD_CORE_OPS_GEOMETRY_SHAPE_PATTERNS_H_
