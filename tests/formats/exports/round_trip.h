// A fixture that exports a model, imports it again and compares the results. Where UNIGRAD_EXPORTS
// names a folder, each file is also left there with its inputs and results, for tests/interop to
// run in TensorFlow or ONNX Runtime.

#ifndef UNIGRAD_TESTS_FORMATS_EXPORTS_ROUND_TRIP_H_
#define UNIGRAD_TESTS_FORMATS_EXPORTS_ROUND_TRIP_H_

#include <cstdlib>
#include <string>

#include "tests/core/ops/rows.h"
#include "tests/harness/modes.h"
#include "tests/support/folder.h"
#include "tests/support/graph_fixture.h"

namespace ug::test {

enum class Format { kGraphDef, kOnnx };

class RoundTripTest : public ApiTest {
 protected:
  // How many of the ways to trace a model are exported.
  enum class Modes {
    kKnownShapes,
    kInTurn,     // One, which keeps a test quick.
    kAllForPeer  // The same, but all if a peer is to run them.
  };

  explicit RoundTripTest(Format exported) : format(exported) {}

  void Check(const std::string& name, const Model& model, const Arrays& inputs);
  // With the gradients, and theirs if `second_order`.
  void CheckWithGradients(const std::string& name, const Model& model, const Arrays& inputs);

  // Of a loaded model's outputs, those that are `present`.
  Tensors RunOnnx(UG_Context* scope, const std::string& bytes, const Tensors& feeds,
                  const std::vector<bool>& present);

  // ONNX's files are larger, so of a long run of cases it takes a part unless its peer is to run
  // them.
  bool samples() const { return format == Format::kOnnx && peer_folder == nullptr; }

  const Format format;
  const char* const peer_folder = std::getenv("UNIGRAD_EXPORTS");
  Modes modes = Modes::kAllForPeer;
  bool for_peer = true;
  bool second_order = true;
  const Folder folder;

 private:
  void CheckIn(const harness::Mode& mode, const std::string& name, const Model& model,
               const Arrays& inputs, const Arrays& expected);

  size_t checked_ = 0;
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_FORMATS_EXPORTS_ROUND_TRIP_H_
