// Matrix products and Einsum, all against one plain sum over every assignment of labels.

#include <array>

#include "tests/core/ops/rows.h"

namespace ug::test {
namespace {

// The terms have no ellipsis, and an axis of size 1 broadcasts.
ReferenceFunction Contracting(std::vector<std::string> terms, std::string output) {
  return [terms = std::move(terms), output = std::move(output)](const Arrays& inputs) {
    std::array<int64_t, 128> sizes, at{};
    sizes.fill(1);
    std::string labels;
    for (size_t i = 0; i < terms.size(); ++i) {
      for (size_t axis = 0; axis < terms[i].size(); ++axis) {
        if (labels.find(terms[i][axis]) == std::string::npos) labels += terms[i][axis];
        if (inputs[i].shape[axis] != 1) sizes[terms[i][axis]] = inputs[i].shape[axis];
      }
    }
    const auto shape_of = [&](const std::string& term) {
      Sizes shape;
      for (const char label : term) shape.push_back(sizes[label]);
      return shape;
    };
    const auto offset = [&](const std::string& term, const Sizes& shape) {
      int64_t sum = 0;
      for (size_t i = 0; i < term.size(); ++i) sum = sum * shape[i] + at[term[i]] % shape[i];
      return sum;
    };
    Array result = Filled(inputs[0].dtype, shape_of(output), 0);
    for (int64_t remaining = CountOf(shape_of(labels)); remaining > 0; --remaining) {
      double product = 1;
      for (size_t i = 0; i < terms.size(); ++i) {
        product *= inputs[i].values[offset(terms[i], inputs[i].shape)];
      }
      result.values[offset(output, result.shape)] += product;
      for (const char label : labels) {
        if (++at[label] < sizes[label]) break;
        at[label] = 0;
      }
    }
    return Arrays{result};
  };
}

// Operands for [m,k] x [k,n], stored as the flags say, after batch axes labelled from the right.
void AddProduct(Rows& rows, bool flip_a, bool flip_b, const Sizes& mkn, Sizes a = {},
                Sizes b = {}) {
  const auto batch = [](size_t rank) { return std::string("xyz").substr(3 - rank); };
  const ReferenceFunction reference = Contracting(
      {batch(a.size()) + (flip_a ? "km" : "mk"), batch(b.size()) + (flip_b ? "nk" : "kn")},
      batch(std::max(a.size(), b.size())) + "mn");
  const bool single = a.empty() && b.empty();
  a.insert(a.end(), {mkn[flip_a ? 1 : 0], mkn[flip_a ? 0 : 1]});
  b.insert(b.end(), {mkn[flip_b ? 2 : 1], mkn[flip_b ? 1 : 2]});
  rows.Add(single ? "MatMul" : "BatchMatMulV2", {Floats(a, -1, 1), Floats(b, -1, 1)},
           {{single ? "transpose_a" : "adj_x", flip_a}, {single ? "transpose_b" : "adj_y", flip_b}})
      .Reference(reference);
}

void AddEinsumRows(Rows& rows) {
  const struct {
    const char* equation;
    std::vector<Sizes> shapes;
    std::vector<std::string> terms;  // With x and y for what an ellipsis covers.
    const char* output;
  } cases[] = {
      {"ijk->ki", {{4, 3, 2}}, {"ijk"}, "ki"},
      {"ij->ij", {{2, 3}}, {"ij"}, "ij"},
      {"->", {{}}, {""}, ""},
      {"ii->", {{3, 3}}, {"ii"}, ""},
      {"ijii->ji", {{2, 3, 2, 2}}, {"ijii"}, "ji"},
      {"ij->iji", {{2, 3}}, {"ij"}, "iji"},
      {"i...i->...i", {{2, 3, 4, 2}}, {"ixyi"}, "xyi"},
      {"...i->i", {{3}}, {"i"}, "i"},
      {"ij,jk->ik", {{2, 0}, {0, 3}}, {"ij", "jk"}, "ik"},
      {"i,i->", {{5}, {5}}, {"i", "i"}, ""},
      {"i,j->ji", {{2}, {3}}, {"i", "j"}, "ji"},
      {"ij,kk->i", {{2, 3}, {4, 4}}, {"ij", "kk"}, "i"},
      {"bqhd,bkhd->bhqk", {{2, 3, 2, 5}, {2, 4, 2, 5}}, {"bqhd", "bkhd"}, "bhqk"},
      {"abcd,dce->eab", {{2, 3, 2, 4}, {4, 2, 3}}, {"abcd", "dce"}, "eab"},
      {"...i,ij->...j", {{2, 3, 4}, {4, 5}}, {"xyi", "ij"}, "xyj"},
      {"i...j,...jk->k...i", {{2, 3, 1, 4}, {2, 4, 5}}, {"ixyj", "yjk"}, "kxyi"},
  };
  for (const auto& c : cases) {
    std::vector<Operand> operands;
    operands.reserve(c.shapes.size());
    for (const Sizes& shape : c.shapes) operands.push_back(Floats(shape));
    rows.Add("Einsum", operands, {{"equation", c.equation}})
        .Reference(Contracting(c.terms, c.output));
  }

  const std::pair<std::string, const char*> mistakes[] = {
      {"", "exactly one '->'"},
      {"ij->i->j", "exactly one '->'"},
      {"i..j->i", "has '.'"},
      {"i\xff->i", "has '\\377'"},
      {"...i...->i", "two '...'"},
      {std::string(99, 'i') + "->", "over 32 labels"},
      {"ij->k", "'k' in the output"},
      {"ij,jk->ik", "has 2 inputs"},
      {"i,j,k->", "more than two"},
      {"ijk->i", "rank 3"},
      {"ii->i", "label 'i' has size 2, but 3"},
      {"...i->i", "needs '...'"},
  };
  for (const auto& [equation, message] : mistakes) {
    rows.Add("Einsum", {Floats({2, 3})}, {{"equation", equation}}).Fails(message);
  }
  rows.Add("Einsum", {Floats({2}), Floats({3})}, {{"equation", "...,...->..."}}).Fails("broadcast");
}

}  // namespace

UG_OP_ROWS(rows) {
  for (const bool flip_a : {false, true}) {
    for (const bool flip_b : {false, true}) {
      for (const Sizes& mkn : {Sizes{7, 9, 17}, {1, 11, 1}, {2, 0, 3}, {0, 2, 3}}) {
        AddProduct(rows, flip_a, flip_b, mkn);
      }
      AddProduct(rows, flip_a, flip_b, {3, 4, 5}, {2, 1}, {3});
      AddProduct(rows, flip_a, flip_b, {3, 4, 5}, {2, 3}, {});
    }
  }
  AddProduct(rows, false, false, {150, 70, 67});
  AddProduct(rows, false, true, {33, 17, 19}, {5, 4}, {5, 4});
  AddProduct(rows, false, false, {3, 4, 5}, {}, {2});
  AddProduct(rows, false, false, {3, 0, 5}, {2}, {});
  AddProduct(rows, false, false, {3, 4, 5}, {0}, {1});
  for (const char* op : {"MatMul", "BatchMatMulV2"}) {
    for (const UG_DataType dtype : {UG_INT32, UG_INT64}) {
      rows.Add(op, {Drawn(dtype, {5, 9}, -9, 9), Drawn(dtype, {9, 19}, -9, 9)})
          .Reference(Contracting({"mk", "kn"}, "mn"));
    }
    rows.Add(op, {Floats({3}), Floats({3, 2})}).Fails("rank 2");
    rows.Add(op, {Floats({2, 3}), Floats({4, 5})}).Fails("inner dimensions differ");
  }
  rows.Add("BatchMatMulV2", {Floats({2, 1, 1}), Floats({3, 1, 1})}).Fails("batch axes");
  AddEinsumRows(rows);
}

}  // namespace ug::test
