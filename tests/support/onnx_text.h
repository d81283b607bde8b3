// Small ONNX models from text, with no use of the library's schema. A statement ends at a newline
// or a ';', and its words are apart.
//
//   opset 13                            The default is 22. A domain may follow.
//   input x f32[2,3] 1,2,3,4,5,6        With what it is fed. Numbers that are left out are made up.
//   input n i64[?=2]                    A size that the model leaves open.
//   weight w f32[3]
//   external e f32[3] data.bin 0 12     The location, the offset and the length.
//   sparse s f32[2,3] 1,4 0.5,7         The flat indices and the values.
//   y,_,z = Op x,_,w i=1 f=0.5 s="a" ints=[1,2] floats=[0.5] strings=["a","b"] t=f32[2]:1,2
//   y = local.F x ref=@name g={ input a f32[] ; output a }
//   output y f32[2] 3,7                 With what it must be. All but the name may be left out.
//   function local.F a,b c name=1.5 body={ c = Add a,b }
//
// A dtype is such as f16, bf16, u8, bool, or t17 for ONNX's number 17.

#ifndef UNIGRAD_TESTS_SUPPORT_ONNX_TEXT_H_
#define UNIGRAD_TESTS_SUPPORT_ONNX_TEXT_H_

#include <map>
#include <string>
#include <vector>

#include "tests/harness/array.h"

namespace ug::test {

struct OnnxText {
  // Any text gives some bytes. With `open_ranks` the float inputs have no declared shapes.
  explicit OnnxText(const std::string& text, bool open_ranks = false);

  std::string bytes;
  std::vector<std::string> inputs, outputs;
  harness::Arrays feeds, expected;
};

// The models in tests/formats/onnx/ops.txt, by their names.
std::map<std::string, std::string> OnnxOpCases();

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_SUPPORT_ONNX_TEXT_H_
