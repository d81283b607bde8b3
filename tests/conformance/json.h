// How cases write tensors and attributes in JSON. Malformed input throws.

#ifndef UNIGRAD_TESTS_CONFORMANCE_JSON_H_
#define UNIGRAD_TESTS_CONFORMANCE_JSON_H_

#include <string>
#include <vector>

#include "nlohmann/json.hpp"
#include "tests/harness/model.h"

namespace ug::conformance {

// Ordered, because the order of a case's inputs is that of its Hessian's rows.
using Json = nlohmann::ordered_json;

// One value for each line of the file; none if there is no such file.
std::vector<Json> ReadJsonLines(const std::string& path);

UG_DataType ParseDType(const std::string& name);

// {"dtype"} with {"shape", "data"}, {"shape", "fill"} or {"value"}; absent for null.
harness::Array ParseArray(const Json& json);
// The list of arrays under `key`; empty if there is no such key.
harness::Arrays ParseArrays(const Json& object, const char* key);
// A number or nested lists of numbers, which give the shape.
harness::Array ParseNested(const Json& json, UG_DataType dtype);

// The attributes under "attrs", if there are any.
harness::Attributes ParseAttributes(const Json& call);

}  // namespace ug::conformance

#endif  // UNIGRAD_TESTS_CONFORMANCE_JSON_H_
