#include "tests/support/onnx_text.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "tests/support/folder.h"

namespace ug::test {
namespace {

using Words = std::vector<std::string>;

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  return bytes + static_cast<char>(value);
}

template <typename T>
std::string Raw(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::string Field(int number, const std::string& bytes) {
  return Varint(number << 3 | 2) + Varint(bytes.size()) + bytes;
}
std::string IntField(int number, int64_t value) { return Varint(number << 3) + Varint(value); }
std::string FloatField(int number, const std::string& word) {
  return Varint(number << 3 | 5) + Raw(std::strtof(word.c_str(), nullptr));
}

int64_t IntOf(const std::string& word) { return std::strtoll(word.c_str(), nullptr, 10); }

Words Split(const std::string& text, char separator) {
  Words parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string NameFields(int number, const std::string& names) {
  std::string bytes;
  for (const std::string& name : Split(names, ',')) bytes += Field(number, name == "_" ? "" : name);
  return bytes;
}

// "domain.name".
std::string QualifiedName(int name, int domain, const std::string& word) {
  const size_t dot = word.rfind('.');
  return Field(name, word.substr(dot + 1)) +
         (dot == std::string::npos ? "" : Field(domain, word.substr(0, dot)));
}

struct Literal {
  Literal(const std::string& type, const std::string& numbers) : words(Split(numbers, ',')) {
    static const std::map<std::string, std::pair<int, UG_DataType>> kTypes = {
        {"f32", {1, UG_FLOAT32}}, {"u8", {2, UG_UINT8}},      {"i8", {3, UG_INT8}},
        {"i16", {5, UG_INT16}},   {"i32", {6, UG_INT32}},     {"i64", {7, UG_INT64}},
        {"bool", {9, UG_BOOL}},   {"f16", {10, UG_FLOAT16}},  {"f64", {11, UG_FLOAT64}},
        {"u32", {12, UG_UINT32}}, {"bf16", {16, UG_BFLOAT16}}};
    const size_t bracket = std::min(type.find('['), type.size());
    const auto found = kTypes.find(type.substr(0, bracket));
    number = found != kTypes.end() ? found->second.first : IntOf((type + " ").substr(1));
    array.dtype = found != kTypes.end() ? found->second.second : 0;
    double count = 1;
    for (const std::string& size : Split((type + " ").substr(bracket + 1), ',')) {
      if (size.starts_with(']') || size.starts_with(' ')) break;
      open.push_back(size.starts_with("?="));
      count *=
          static_cast<double>(array.shape.emplace_back(IntOf(size.substr(open.back() ? 2 : 0))));
    }
    for (int i = 0; numbers.empty() && count <= 4096 && i < count; ++i)
      words.push_back(std::to_string(array.is_float() ? ((i * 37 + 11) % 101 - 50) / 32.0 : i % 2));
    for (const std::string& word : words)
      array.values.push_back(std::strtod(word.c_str(), nullptr));
  }

  std::string Header(const std::string& name) const {
    std::string bytes;
    for (const int64_t size : array.shape) bytes += IntField(1, size);
    return bytes + IntField(2, number) + Field(8, name);
  }

  // Those of float32 are raw, and the others are in their typed fields.
  std::string Tensor(const std::string& name) const {
    std::string data;
    for (const std::string& word : words) {
      const auto bits = std::bit_cast<uint32_t>(std::strtof(word.c_str(), nullptr));
      const uint32_t size = bits & 0x7fffffff;
      const uint32_t half = (bits >> 16 & 0x8000) | (size == 0 ? 0 : (size >> 13) - (112 << 10));
      data += number == 1    ? Raw(bits)
              : number == 11 ? Raw(std::strtod(word.c_str(), nullptr))
                             : Varint(number == 10   ? half
                                      : number == 16 ? bits >> 16
                                                     : IntOf(word));
    }
    const int field = number == 1 ? 9 : number == 11 ? 10 : number == 7 ? 7 : number == 12 ? 11 : 5;
    return Header(name) + Field(field, data);
  }

  std::string Type(bool ranked) const {
    std::string shape;
    for (size_t i = 0; i < open.size(); ++i)
      shape += Field(1, open[i] ? Field(2, "size") : IntField(1, array.shape[i]));
    return Field(1, IntField(1, number) + (ranked ? Field(2, shape) : ""));
  }

  Words words;
  int64_t number;
  harness::Array array;
  std::vector<bool> open;
};

class Writer {
 public:
  Writer(const std::string& text, bool open_ranks, OnnxText& model)
      : open_ranks_(open_ranks), model_(model) {
    for (const std::string& line : Split(text, '\n')) {
      std::istringstream stream(line);
      for (std::string word; stream >> word && word != "#";) words_.push_back(word);
      words_.emplace_back(";");
    }
  }

  std::string Model() {
    const std::string graph = Statements(0, 1);
    if (!has_opset_) others_ += Field(8, IntField(2, 22));
    return IntField(1, 10) + Field(7, graph + Field(2, "test")) + others_;
  }

 private:
  bool AtEnd() const {
    return next_ >= words_.size() || words_[next_] == ";" || words_[next_] == "}";
  }
  std::string Next() { return AtEnd() ? "" : words_[next_++]; }

  // Up to a closing brace. Nodes go in the field `nodes`.
  std::string Statements(int depth, int nodes) {
    std::string bytes;
    while (next_ < words_.size() && depth < 200) {
      if (!AtEnd()) {
        bytes += Statement(depth, nodes);
      } else if (words_[next_++] == "}") {
        break;
      }
    }
    return bytes;
  }

  std::string Statement(int depth, int nodes) {
    const std::string first = Next(), name = Next(), third = Next();
    if (name == "=") {
      const bool inputs = !AtEnd() && words_[next_].find('=') == std::string::npos;
      std::string node = NameFields(1, inputs ? Next() : "") + NameFields(2, first);
      node += QualifiedName(4, 7, third);
      while (!AtEnd()) node += Field(5, Attribute(Next(), depth));
      return Field(nodes, node);
    }
    if (first == "function") {
      std::string function = QualifiedName(1, 10, name) + NameFields(4, third);
      function += NameFields(5, Next());
      for (std::string word; !(word = Next()).empty();)
        function += word == "body={" ? Statements(depth + 1, 7) : Field(11, Attribute(word, depth));
      others_ += Field(25, function);
      return "";
    }
    if (first != "opset") return Value(first, name, third, depth == 0);
    has_opset_ = has_opset_ || third.empty();
    others_ += Field(8, Field(1, third) + IntField(2, IntOf(name)));
    return "";
  }

  std::string Value(const std::string& kind, const std::string& name, const std::string& type,
                    bool outermost) {
    const std::string numbers = Next();
    const Literal value(type, kind == "external" ? "0" : numbers);
    if (kind == "weight") return Field(5, value.Tensor(name));
    if (kind == "external") {
      std::string tensor = value.Header(name) + Field(13, Field(1, "location") + Field(2, numbers));
      for (const char* key : {"offset", "length"}) {
        if (!AtEnd()) tensor += Field(13, Field(1, key) + Field(2, Next()));
      }
      return Field(5, tensor + IntField(14, 1));
    }
    if (kind == "sparse") {
      const std::string count = "[" + std::to_string(value.words.size()) + "]";
      std::string tensor =
          Field(1, Literal(type.substr(0, type.find('[')) + count, Next()).Tensor(name));
      tensor += Field(2, Literal("i64" + count, numbers).Tensor(""));
      for (const int64_t size : value.array.shape) tensor += IntField(3, size);
      return Field(15, tensor);
    }
    const bool input = kind == "input";
    if (outermost) {
      (input ? model_.inputs : model_.outputs).push_back(name);
      (input ? model_.feeds : model_.expected).push_back(value.array);
    }
    const bool ranked = input && !(open_ranks_ && value.array.is_float());
    return Field(input ? 11 : 12,
                 Field(1, name) + (type.empty() ? "" : Field(2, value.Type(ranked))));
  }

  std::string Attribute(const std::string& word, int depth) {
    const size_t equals = word.find('=');
    const std::string name = Field(1, word.substr(0, equals)), value = word.substr(equals + 1);
    if (value == "{") return name + Field(6, Statements(depth + 1, 1)) + IntField(20, 5);
    if (value.starts_with('@')) return name + Field(21, value.substr(1));
    const bool text = value.find('"') != std::string::npos, list = value.starts_with('[');
    if (const size_t colon = value.find(':'); colon != std::string::npos && !text) {
      return name + Field(5, Literal(value.substr(0, colon), value.substr(colon + 1)).Tensor("")) +
             IntField(20, 4);
    }
    const bool real = value.find_first_of(".n") != std::string::npos;
    std::string bytes = name;
    for (std::string item : list ? Split(value.substr(1, value.size() - 2), ',') : Words{value}) {
      std::erase(item, '"');
      bytes += text   ? Field(list ? 9 : 4, item)
               : real ? FloatField(list ? 7 : 2, item)
                      : IntField(list ? 8 : 3, IntOf(item));
    }
    return bytes + IntField(20, (text ? 3 : real ? 1 : 2) + (list ? 5 : 0));
  }

  const bool open_ranks_;
  OnnxText& model_;
  Words words_;
  size_t next_ = 0;
  std::string others_;  // The model's fields after the graph.
  bool has_opset_ = false;
};

}  // namespace

OnnxText::OnnxText(const std::string& text, bool open_ranks) {
  bytes = Writer(text, open_ranks, *this).Model();
}

std::map<std::string, std::string> OnnxOpCases() {
  std::map<std::string, std::string> cases;
  std::ifstream file(FixturePath("../formats/onnx/ops.txt"));
  std::string name;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("case ")) {
      name = line.substr(5);
    } else if (!name.empty()) {
      cases[name] += line + "\n";
    }
  }
  return cases;
}

}  // namespace ug::test
