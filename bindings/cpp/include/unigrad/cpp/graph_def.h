// Exported graphs.

#ifndef UNIGRAD_CPP_GRAPH_DEF_H_
#define UNIGRAD_CPP_GRAPH_DEF_H_

#include <string>
#include <string_view>

#include "unigrad/cpp/call.h"

namespace unigrad {

enum class Format : uint32_t {
  kBinary = 0,             // As in a .pb file.
  kText = UG_EXPORT_TEXT,  // As in a .pbtxt file.
};

// The bytes of a graph that TensorFlow can run.
class GraphDef {
 public:
  // Calls a C function that exports: `arguments` are those before the flags.
  template <typename CFunction, typename... Arguments>
  GraphDef(Format format, CFunction function, Arguments... arguments) {
    UG_Buffer* notes = nullptr;
    bytes_ = detail::Make(function, arguments..., static_cast<uint32_t>(format), &notes);
    notes_ = detail::Text(detail::Owned(notes));
  }

  // Borrowed; of a temporary, which would take them with it, a copy.
  std::string_view bytes() const& {
    return {UG_BufferData(bytes_.get()), UG_BufferSize(bytes_.get())};
  }
  std::string bytes() const&& { return detail::Text(bytes_); }
  // A line for each thing that the export had to leave out, such as a custom gradient.
  std::string notes() const { return notes_; }

  // Writes the bytes to a file, atomically.
  void Save(const std::string& path) const {
    detail::Call(UG_SaveBuffer, path.c_str(), bytes_.get());
  }

 private:
  detail::Owned<UG_Buffer> bytes_;
  std::string notes_;
};

}  // namespace unigrad

#endif  // UNIGRAD_CPP_GRAPH_DEF_H_
