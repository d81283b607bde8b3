#include "formats/graphdef/format/text.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/stubs/common.h>

namespace ug::graphdef {
namespace {

// Without a collector protobuf prints what it finds.
class FirstError final : public protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION >= 4022000
  void RecordError(int line, int column, absl::string_view message) override {
#else
  void AddError(int line, int column, const std::string& message) override {
#endif
    status_.Update(InvalidArgument("line ", line + 1, ", column ", column + 1, ": ", message));
  }
  const Status& status() const { return status_; }

 private:
  Status status_;
};

}  // namespace

std::string_view WithoutByteOrderMark(std::string_view bytes) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return bytes.substr(bytes.starts_with(kMark) ? kMark.size() : 0);
}

Status ParseText(std::string_view text, protobuf::Message& message, TextOptions options) {
  constexpr int kMaxDepth = 100;
  FirstError errors;
  protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&errors);
  parser.WriteLocationsTo(options.places);
  parser.AllowUnknownField(options.skip_unknown_fields);
  parser.SetRecursionLimit(kMaxDepth);
  protobuf::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  if (parser.Parse(&stream, &message) || !errors.status().ok()) return errors.status();
  return InvalidArgument("the text is not a ", message.GetDescriptor()->name());
}

std::string_view TextCursor::UpTo(const protobuf::TextFormat::ParseLocation& place) {
  constexpr int kTabWidth = 8;
  size_t count = 0;
  while (count < rest_.size() && std::pair(line_, column_) < std::pair(place.line, place.column)) {
    const char c = rest_[count++];
    line_ += c == '\n' ? 1 : 0;
    column_ = c == '\n' ? 0 : column_ + (c == '\t' ? kTabWidth - column_ % kTabWidth : 1);
  }
  return std::exchange(rest_, rest_.substr(count)).substr(0, count);
}

}  // namespace ug::graphdef
