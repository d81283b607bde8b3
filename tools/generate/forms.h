// The forms that a wrapper's parameter can have, and how each language writes them.

#ifndef UNIGRAD_TOOLS_GENERATE_FORMS_H_
#define UNIGRAD_TOOLS_GENERATE_FORMS_H_

namespace ug::generate {

// How a language declares a parameter, and what its wrapper passes on. $ stands for the name.
struct Spelling {
  const char* type;
  const char* argument = nullptr;
};

struct Form {
  Spelling c;  // Its argument is that of an input: see c_api/wrapper.h.
  Spelling cpp, python, rust;
  bool counted = false;  // Whether `int32_t num_$` follows in C.
};

inline constexpr Form kTensor = {.c = {"UG_Tensor*", R"(One("$", $))"},
                                 .cpp = {"const Tensor&", "$.get()"},
                                 .python = {"ArrayLike", "$._handle"},
                                 .rust = {"&Tensor", "$.as_raw()"}};

// One of several tensors that must share a dtype, each of which may be given as a number.
inline constexpr Form kOperand = {.c = kTensor.c,
                                  .cpp = {"const Operand&", "$.As(imposed).get()"},
                                  .python = kTensor.python,
                                  .rust = {"impl Operand", "$.as_raw()"}};

inline constexpr Form kList = {
    .c = {"UG_Tensor* const*", R"(List("$", $, num_$))"},
    .cpp = {"Span<Tensor>", "detail::Handles($).data(), detail::Count($)"},
    .python = {"Sequence[ArrayLike]", "*handles($)"},
    .rust = {"impl Tree", "array(&$), count($.len())"},
    .counted = true};

inline constexpr Form kPairs = {
    .c = {"const int64_t*", R"(Pairs("$", $, num_$))"},
    .cpp = {"Span<std::pair<int64_t, int64_t>>", "detail::Unpair($).data(), detail::Count($)"},
    .python = {"Sequence[Sequence[int]]", "*pairs($)"},
    .rust = {"&[[i64; 2]]", "$.as_ptr().cast(), count($.len())"},
    .counted = true};

// These two serve inputs and attributes.
inline constexpr Form kInteger = {
    {"int64_t", R"(Integer("$", $))"}, {"int64_t", "$"}, {"int", "$"}, {"i64", "$"}};
inline constexpr Form kArray = {.c = {"const int64_t*", R"(Array("$", $, num_$))"},
                                .cpp = {"Ints", "$.data(), detail::Count($)"},
                                .python = {"Sequence[int]", "*counted($)"},
                                .rust = {"&[i64]", "$.as_ptr(), count($.len())"},
                                .counted = true};

// The rest serve attributes.
inline constexpr Form kFloat = {{"double"}, {"double", "$"}, {"float", "$"}, {"f64", "$"}};
inline constexpr Form kBool = {
    {"int32_t"}, {"bool", "$"}, {"bool", "bool($)"}, {"bool", "$.into()"}};
inline constexpr Form kString = {.c = {"const char*"},
                                 .cpp = {"const std::string&", "$.c_str()"},
                                 .python = {"str", "$.encode()"},
                                 .rust = {"&str", "c_string($)?.as_ptr()"}};
inline constexpr Form kType = {.c = {"UG_DataType"},
                               .cpp = {"DType", "static_cast<UG_DataType>($)"},
                               .python = {"DTypeLike", "code_of($)"},
                               .rust = {"DType", "$ as i32"}};

}  // namespace ug::generate

#endif  // UNIGRAD_TOOLS_GENERATE_FORMS_H_
