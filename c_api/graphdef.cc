#include "unigrad/graphdef.h"

#include <cerrno>
#include <cstring>
#include <memory>

#include "absl/strings/str_replace.h"
#include "c_api/checks.h"
#include "c_api/exporting.h"
#include "c_api/handles.h"
#include "core/graph/unsupported.h"
#include "formats/graphdef/export/export.h"
#include "formats/graphdef/format/codec.h"
#include "formats/graphdef/format/constants.h"
#include "formats/graphdef/format/other_formats.h"
#include "formats/graphdef/import/import.h"
#include "formats/import/weights.h"
#include "formats/io/input_file.h"
#include "formats/io/system_error.h"

namespace ug::c {
namespace {

// An entry point that exports what `convert` gives.
UG_Buffer* Export(const char* function, uint32_t flags, UG_Buffer** notes, UG_Status* status,
                  absl::FunctionRef<StatusOr<graphdef::Exported>()> convert) {
  if (notes != nullptr) *notes = nullptr;
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    if ((flags & ~uint32_t{UG_EXPORT_TEXT}) != 0)
      return InvalidArgument(function, ": unknown flags ", flags);
    UG_ASSIGN_OR_RETURN(const graphdef::Exported exported, convert());
    auto buffer = std::make_unique<UG_Buffer>();
    UG_ASSIGN_OR_RETURN(buffer->bytes, Encode(exported.graph, flags == UG_EXPORT_TEXT
                                                                  ? graphdef::Encoding::kText
                                                                  : graphdef::Encoding::kBinary));
    std::string lines;
    for (const std::string& note : exported.notes) lines += note + "\n";
    if (notes != nullptr) *notes = Track(new UG_Buffer{std::move(lines)});
    return buffer.release();
  });
}

// `place` goes in front of an error, and `name` is what later errors call the graph.
StatusOr<UG_Context*> Import(const char* place, const std::string& name, std::string_view bytes,
                             bool widen) {
  Initialize();
  StatusOr<graphdef::GraphDef> graph = graphdef::Decode(bytes);
  if (!graph.ok()) return files::Within(place, graph.status());
  if (widen) graphdef::WidenConstants(*graph);
  StatusOr<Ref<GraphBuilder>> builder = graphdef::Import(*graph, name, *NewEvaluator());
  if (!builder.ok()) return files::Within(place, builder.status());
  return NewImportedGraph(*std::move(builder));
}

// Text from a file, without the characters that end a field or a line.
std::string Field(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"\t", "?"}, {"\n", "?"}, {absl::string_view("", 1), "?"}});
}

UG_Context* ImportBytes(const char* function, const void* data, size_t bytes, uint32_t flags,
                        UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_ASSIGN_OR_RETURN(const bool widen, ReadWidens(function, flags));
    if (bytes > 0) UG_RETURN_IF_ERROR(NotNull(function, {{"data", data}}));
    return Import(function, "imported", {static_cast<const char*>(data), bytes}, widen);
  });
}

UG_Context* ImportFile(const char* function, const char* path, uint32_t flags, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_ASSIGN_OR_RETURN(const bool widen, ReadWidens(function, flags));
    UG_RETURN_IF_ERROR(NotNull(function, {{"path", path}}));
    StatusOr<files::InputFile> opened = files::InputFile::Open(path);
    if (files::ErrnoOf(opened.status()) == EISDIR) {
      return files::WithErrno(files::Within(path, graphdef::RefuseFolder()), EISDIR);
    }
    UG_ASSIGN_OR_RETURN(const files::InputFile file, std::move(opened));
    if (const Status fits = graphdef::CheckFileSize(file.size()); !fits.ok()) {
      return files::Within(path, fits);
    }
    UG_ASSIGN_OR_RETURN(const std::string bytes, file.ReadText(0, file.size(), "the graph"));
    const char* const slash = std::strrchr(path, '/');
    return Import(path, slash != nullptr ? slash + 1 : path, bytes, widen);
  });
}

}  // namespace

extern "C" {

UG_Buffer* UG_ExportFunction(UG_Function* function, UG_Tensor* const* inputs, int32_t num_inputs,
                             uint32_t flags, UG_Buffer** notes_or_null, UG_Status* status) {
  return Export(
      "UG_ExportFunction", flags, notes_or_null, status, [&]() -> StatusOr<graphdef::Exported> {
        UG_ASSIGN_OR_RETURN(const ExportedTrace traced,
                            TraceForExport("UG_ExportFunction", function, inputs, num_inputs));
        return graphdef::ExportFunction(traced.closure, traced.signature, *traced.evaluator);
      });
}

UG_Buffer* UG_ExportGraph(const UG_Context* graph, uint32_t flags, UG_Buffer** notes_or_null,
                          UG_Status* status) {
  return Export(
      "UG_ExportGraph", flags, notes_or_null, status, [&]() -> StatusOr<graphdef::Exported> {
        UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_ExportGraph", graph));
        return graphdef::ExportGraph(*builder);
      });
}

UG_Context* UG_ImportGraph(const void* data, size_t bytes, UG_Status* status) {
  return ImportBytes(__func__, data, bytes, 0, status);
}

UG_Context* UG_ImportGraphWithFlags(const void* data, size_t bytes, uint32_t flags,
                                    UG_Status* status) {
  return ImportBytes(__func__, data, bytes, flags, status);
}

UG_Context* UG_ImportGraphFile(const char* path, UG_Status* status) {
  return ImportFile(__func__, path, 0, status);
}

UG_Context* UG_ImportGraphFileWithFlags(const char* path, uint32_t flags, UG_Status* status) {
  return ImportFile(__func__, path, flags, status);
}

UG_Buffer* UG_ListUnsupported(const UG_Context* graph, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_ListUnsupported", graph));
    std::string lines;
    for (const Unsupported* node : FindUnsupported(builder->graph(), {})) {
      absl::StrAppend(&lines, Field(node->op), "\t", Field(node->name), "\t",
                      Field(node->reason.message()), "\n");
    }
    return new UG_Buffer{std::move(lines)};
  });
}

UG_Buffer* UG_ListWeights(const UG_Context* graph, UG_Status* status) {
  return GuardNew<UG_Buffer>(status, [&]() -> StatusOr<UG_Buffer*> {
    UG_ASSIGN_OR_RETURN(GraphBuilder* const builder, GraphOf("UG_ListWeights", graph));
    std::string lines;
    for (const Node* node : importer::FindWeights(builder->graph())) {
      absl::StrAppend(&lines, Field(std::string(node->op.name())), "\n");
    }
    return new UG_Buffer{std::move(lines)};
  });
}

}  // extern "C"
}  // namespace ug::c
