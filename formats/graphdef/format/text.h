// Protobuf's text format.

#ifndef UNIGRAD_FORMATS_GRAPHDEF_FORMAT_TEXT_H_
#define UNIGRAD_FORMATS_GRAPHDEF_FORMAT_TEXT_H_

#include <google/protobuf/text_format.h>

#include <string_view>

#include "core/base/status.h"

namespace ug::graphdef {

namespace protobuf = ::google::protobuf;

std::string_view WithoutByteOrderMark(std::string_view bytes);

struct TextOptions {
  bool skip_unknown_fields = false;
  protobuf::TextFormat::ParseInfoTree* places = nullptr;  // Is told where each field stands.
};

// An error names the line and the column.
Status ParseText(std::string_view text, protobuf::Message& message, TextOptions options = {});

// Goes through a text by the lines and columns that its parser counts.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  // Moves on, and returns what it has passed.
  std::string_view UpTo(const protobuf::TextFormat::ParseLocation& place);

 private:
  std::string_view rest_;
  int line_ = 0;
  int column_ = 0;
};

}  // namespace ug::graphdef

#endif  // UNIGRAD_FORMATS_GRAPHDEF_FORMAT_TEXT_H_
