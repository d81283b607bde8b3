#include "formats/saved_model/vocabulary.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "formats/graphdef/format/text.h"
#include "formats/io/input_file.h"

namespace ug::saved_model {
namespace {

// Blanks around the number, a carriage return too, do not count.
bool ParseElement(const std::string& text, Tensor& column, int64_t i) {
  const DType dtype = column.dtype();
  if (dtype == DType::kInt32) return absl::SimpleAtoi(text, column.mutable_data<int32_t>() + i);
  if (dtype == DType::kInt64) return absl::SimpleAtoi(text, column.mutable_data<int64_t>() + i);
  if (dtype == DType::kFloat32) return absl::SimpleAtof(text, column.mutable_data<float>() + i);
  return dtype == DType::kFloat64 && absl::SimpleAtod(text, column.mutable_data<double>() + i);
}

}  // namespace

StatusOr<TensorRef> ReadColumn(const std::string& path, const Column& column) {
  UG_ASSIGN_OR_RETURN(const files::InputFile file, files::InputFile::Open(path));
  UG_ASSIGN_OR_RETURN(const std::string bytes, file.ReadText(0, file.size(), "the table"));
  const std::string_view text = graphdef::WithoutByteOrderMark(bytes);
  std::vector<absl::string_view> lines =
      absl::StrSplit(absl::string_view(text.data(), text.find_last_not_of("\r\n") + 1), '\n');
  const int64_t count = column.lines < 0 ? std::ssize(lines) : column.lines;
  if (count > lines.size())
    return file.Corrupt("has ", lines.size(), " lines, but the table has ", count, " entries");
  const TensorRef elements = Tensor::New(column.dtype, {count});
  for (int64_t i = 0; i < count; ++i) {
    std::string field(lines[i]);
    if (column.index == Column::kLineNumber) {
      field =
          absl::StrCat(static_cast<int64_t>(i + static_cast<uint64_t>(column.first_line_number)));
    } else if (column.index >= 0) {
      const std::vector<std::string> fields = absl::StrSplit(lines[i], column.delimiter);
      if (column.index >= fields.size())
        return file.Corrupt("line ", i + 1, " has no field ", column.index);
      field = fields[column.index];
    }
    if (!ParseElement(field, *elements, i))
      return file.Corrupt("line ", i + 1, ": ", files::Quoted(field), " is no ", column.dtype);
  }
  return Tensor::AsLiteral(*elements);
}

}  // namespace ug::saved_model
