#include "unigrad/files.h"

#include "c_api/checks.h"
#include "c_api/handles.h"
#include "formats/io/atomic_write.h"
#include "formats/model/open.h"
#include "formats/npy/npy.h"
#include "formats/safetensors/safetensors.h"

struct UG_TensorFile {
  std::unique_ptr<const ug::files::TensorFile> file;
};
UG_TRACK_HANDLES(UG_TensorFile);

namespace ug::c {
namespace {

UG_Tensor* LoadNpy(const char* function, UG_Context* ctx, const char* path, uint32_t flags,
                   UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(const bool widen, ReadWidens(function, flags));
    UG_RETURN_IF_ERROR(CheckContext(function, ctx));
    UG_RETURN_IF_ERROR(NotNull(function, {{"path", path}}));
    UG_ASSIGN_OR_RETURN(TensorRef tensor, files::LoadNpy(path, widen));
    return GiveConstant(*ctx, std::move(tensor));
  });
}

UG_Tensor* LoadTensor(const char* function, UG_Context* ctx, const UG_TensorFile* file,
                      const char* name, uint32_t flags, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    UG_ASSIGN_OR_RETURN(const bool widen, ReadWidens(function, flags));
    UG_RETURN_IF_ERROR(CheckContext(function, ctx));
    UG_RETURN_IF_ERROR(NotNull(function, {{"file", file}, {"name", name}}));
    UG_ASSIGN_OR_RETURN(TensorRef tensor, file->file->Load(name, widen));
    return GiveConstant(*ctx, std::move(tensor));
  });
}

}  // namespace

extern "C" {

UG_Code UG_SaveBuffer(const char* path, const UG_Buffer* buffer, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SaveBuffer", {{"path", path}, {"buffer", buffer}}));
    return files::WriteAtomically(path, {buffer->bytes});
  });
}

UG_Code UG_SaveNpy(const char* path, const UG_Tensor* tensor, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SaveNpy", {{"path", path}}));
    UG_ASSIGN_OR_RETURN(const TensorRef saved, ReadableTensor("UG_SaveNpy", tensor));
    return files::SaveNpy(path, *saved);
  });
}

UG_Tensor* UG_LoadNpy(UG_Context* ctx, const char* path, UG_Status* status) {
  return LoadNpy(__func__, ctx, path, 0, status);
}

UG_Tensor* UG_LoadNpyWithFlags(UG_Context* ctx, const char* path, uint32_t flags,
                               UG_Status* status) {
  return LoadNpy(__func__, ctx, path, flags, status);
}

UG_Code UG_SaveTensors(const char* path, const char* const* names, UG_Tensor* const* tensors,
                       int32_t num_tensors, const char* const* keys, const char* const* values,
                       int32_t num_keys, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SaveTensors", {{"path", path}}));
    UG_RETURN_IF_ERROR(CheckStrings("UG_SaveTensors", "names", names, num_tensors));
    UG_RETURN_IF_ERROR(CheckStrings("UG_SaveTensors", "keys", keys, num_keys));
    UG_RETURN_IF_ERROR(CheckStrings("UG_SaveTensors", "values", values, num_keys));
    TensorPointers saved;
    UG_RETURN_IF_ERROR(ReadTensors("UG_SaveTensors", "tensors", tensors, num_tensors, saved));
    Outputs fetched(num_tensors);
    for (int32_t i = 0; i < num_tensors; ++i) {
      UG_ASSIGN_OR_RETURN(fetched[i],
                          OnHost(Message("UG_SaveTensors: '", names[i], "'").c_str(), saved[i]));
    }
    files::Metadata metadata;
    for (int32_t i = 0; i < num_keys; ++i) metadata.emplace_back(keys[i], values[i]);
    return files::SaveSafetensors(path, std::vector<std::string>(names, names + num_tensors),
                                  Borrow(fetched), std::move(metadata));
  });
}

UG_TensorFile* UG_OpenTensorFile(const char* path, UG_Status* status) {
  return GuardNew<UG_TensorFile>(status, [&]() -> StatusOr<UG_TensorFile*> {
    UG_RETURN_IF_ERROR(NotNull("UG_OpenTensorFile", {{"path", path}}));
    UG_ASSIGN_OR_RETURN(auto file, model::OpenTensorFile(path));
    return new UG_TensorFile{std::move(file)};
  });
}

void UG_DeleteTensorFile(UG_TensorFile* file) { Delete(__func__, file); }

UG_Tensor* UG_LoadTensor(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                         UG_Status* status) {
  return LoadTensor(__func__, ctx, file, name, 0, status);
}

UG_Tensor* UG_LoadTensorWithFlags(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                                  uint32_t flags, UG_Status* status) {
  return LoadTensor(__func__, ctx, file, name, flags, status);
}

UG_Tensor* UG_LoadRows(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                       const int64_t* rows, int32_t num_rows, uint32_t flags, UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    constexpr char kName[] = "UG_LoadRows";
    UG_ASSIGN_OR_RETURN(const bool widen, ReadWidens(kName, flags));
    UG_RETURN_IF_ERROR(CheckContext(kName, ctx));
    UG_RETURN_IF_ERROR(NotNull(kName, {{"file", file}, {"name", name}}));
    UG_RETURN_IF_ERROR(CheckArray(kName, "rows", rows, num_rows));
    UG_ASSIGN_OR_RETURN(TensorRef tensor,
                        file->file->LoadRows(name, DimSpan(rows, num_rows), widen));
    return GiveConstant(*ctx, std::move(tensor));
  });
}

UG_Tensor* UG_LoadTensorSpec(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                             UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    constexpr char kName[] = "UG_LoadTensorSpec";
    UG_RETURN_IF_ERROR(CheckContext(kName, ctx));
    UG_RETURN_IF_ERROR(NotNull(kName, {{"file", file}, {"name", name}}));
    UG_ASSIGN_OR_RETURN(const TensorSpec spec, file->file->SpecOf(name));
    const auto ended = New<Trace>(name, nullptr);
    ended->open = false;
    return ctx->Give(Tensor::Traced(spec, ended, 0, nullptr, false));
  });
}

int32_t UG_TensorFileNumTensors(const UG_TensorFile* file) {
  return Live(__func__, file) != nullptr ? static_cast<int32_t>(file->file->names().size()) : -1;
}

const char* UG_TensorFileTensorName(const UG_TensorFile* file, int32_t index) {
  if (index < 0 || index >= UG_TensorFileNumTensors(Live(__func__, file))) return nullptr;
  return file->file->names()[index].c_str();
}

int32_t UG_TensorFileNumKeys(const UG_TensorFile* file) {
  return Live(__func__, file) != nullptr ? static_cast<int32_t>(file->file->metadata().size()) : -1;
}

const char* UG_TensorFileKey(const UG_TensorFile* file, int32_t index) {
  if (index < 0 || index >= UG_TensorFileNumKeys(Live(__func__, file))) return nullptr;
  return file->file->metadata()[index].first.c_str();
}

const char* UG_TensorFileValue(const UG_TensorFile* file, const char* key) {
  if (Live(__func__, file) == nullptr || key == nullptr) return nullptr;
  return file->file->FindValue(key);
}

}  // extern "C"
}  // namespace ug::c
