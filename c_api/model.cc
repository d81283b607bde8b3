#include "unigrad/model.h"

#include "c_api/checks.h"
#include "c_api/exporting.h"
#include "c_api/handles.h"
#include "core/function/function.h"
#include "core/function/tracing.h"
#include "formats/model/model.h"
#include "formats/model/open.h"

struct UG_LoadedModel : ug::model::Model {
  UG_LoadedModel(std::unique_ptr<const ug::importer::ModelFile> opened, ug::Evaluator& evaluator);

  // For each endpoint of a dtype that we have: a stand-in from a trace that has ended.
  ug::HashMap<const ug::importer::Endpoint*, const UG_Tensor*> specs;
  ug::Outputs kept;
  ug::c::Lease lease{ug::c::Holder::kNode};
};
UG_TRACK_HANDLES(UG_LoadedModel);

UG_LoadedModel::UG_LoadedModel(std::unique_ptr<const ug::importer::ModelFile> opened,
                               ug::Evaluator& evaluator)
    : Model(std::move(opened), evaluator) {
  for (const ug::importer::Signature& signature : file().signatures) {
    const auto trace = ug::New<ug::Trace>(signature.name, nullptr);
    trace->open = false;
    for (const auto* side : {&signature.inputs, &signature.outputs}) {
      for (const ug::importer::Endpoint& endpoint : *side) {
        if (endpoint.spec.dtype == ug::DType::kInvalid) continue;
        kept.push_back(ug::Tensor::Traced(endpoint.spec, trace, 0, nullptr, false));
        specs[&endpoint] = lease.Lend(kept.back().get());
      }
    }
  }
}

namespace ug::c {
namespace {

using importer::Endpoint;
using importer::Signature;
using Side = std::vector<Endpoint> Signature::*;

// Each of these is null if the model is, or an index is out of range.
const Signature* SignatureAt(const char* function, const UG_LoadedModel* model, int32_t index) {
  if (Live(function, model) == nullptr) return nullptr;
  const std::vector<Signature>& all = model->file().signatures;
  return index >= 0 && index < all.size() ? &all[index] : nullptr;
}

int32_t NumEndpoints(const char* function, const UG_LoadedModel* model, int32_t signature,
                     Side side) {
  const Signature* const found = SignatureAt(function, model, signature);
  return found != nullptr ? static_cast<int32_t>((found->*side).size()) : -1;
}

const Endpoint* EndpointAt(const char* function, const UG_LoadedModel* model, int32_t signature,
                           Side side, int32_t index) {
  if (index < 0 || index >= NumEndpoints(function, model, signature, side)) return nullptr;
  return &(model->file().signatures[signature].*side)[index];
}

const char* TextOf(const Endpoint* endpoint, std::string Endpoint::*field) {
  return endpoint != nullptr ? (endpoint->*field).c_str() : nullptr;
}

const UG_Tensor* SpecOf(const UG_LoadedModel* model, const Endpoint* endpoint) {
  if (endpoint == nullptr) return nullptr;
  const auto found = model->specs.find(endpoint);
  return found != model->specs.end() ? found->second : nullptr;
}

const importer::Weight* WeightAt(const char* function, const UG_LoadedModel* model, int32_t index) {
  if (Live(function, model) == nullptr || index < 0 || index >= model->num_weights())
    return nullptr;
  return &model->file().weights[index];
}

Status CheckSignature(const char* function, const UG_LoadedModel* model, int32_t signature) {
  UG_RETURN_IF_ERROR(NotNull(function, {{"model", model}}));
  if (SignatureAt(function, model, signature) != nullptr) return OkStatus();
  return InvalidArgument(function, ": signature is ", signature, ", but the model has ",
                         model->file().signatures.size());
}

}  // namespace

extern "C" {

UG_LoadedModel* UG_LoadModel(const char* path, const char* const* tags, int32_t num_tags,
                             UG_Status* status) {
  return GuardNew<UG_LoadedModel>(status, [&]() -> StatusOr<UG_LoadedModel*> {
    UG_RETURN_IF_ERROR(NotNull("UG_LoadModel", {{"path", path}}));
    UG_RETURN_IF_ERROR(CheckStrings("UG_LoadModel", "tags", tags, num_tags));
    Initialize();
    const Ref<Evaluator> evaluator = NewEvaluator();
    UG_ASSIGN_OR_RETURN(
        auto file,
        model::OpenModel(path, std::vector<std::string>(tags, tags + num_tags), *evaluator));
    return new UG_LoadedModel(std::move(file), *evaluator);
  });
}

void UG_DeleteLoadedModel(UG_LoadedModel* model) { Delete(__func__, model); }

const char* UG_ModelFormat(const UG_LoadedModel* model) {
  return Live(__func__, model) != nullptr ? model->file().format() : nullptr;
}

int32_t UG_ModelNumSignatures(const UG_LoadedModel* model) {
  if (Live(__func__, model) == nullptr) return -1;
  return static_cast<int32_t>(model->file().signatures.size());
}

const char* UG_ModelSignatureName(const UG_LoadedModel* model, int32_t signature) {
  const Signature* const found = SignatureAt(__func__, model, signature);
  return found != nullptr ? found->name.c_str() : nullptr;
}

int32_t UG_FindSignature(const UG_LoadedModel* model, const char* name_or_null, UG_Status* status) {
  return GuardValue<int32_t>(status, -1, [&]() -> StatusOr<int32_t> {
    UG_RETURN_IF_ERROR(NotNull("UG_FindSignature", {{"model", model}}));
    return model->FindSignature("UG_FindSignature", name_or_null);
  });
}

int32_t UG_ModelNumInputs(const UG_LoadedModel* model, int32_t signature) {
  return NumEndpoints(__func__, model, signature, &Signature::inputs);
}

const char* UG_ModelInputName(const UG_LoadedModel* model, int32_t signature, int32_t index) {
  return TextOf(EndpointAt(__func__, model, signature, &Signature::inputs, index), &Endpoint::name);
}

const char* UG_ModelInputTensorName(const UG_LoadedModel* model, int32_t signature, int32_t index) {
  return TextOf(EndpointAt(__func__, model, signature, &Signature::inputs, index),
                &Endpoint::tensor);
}

const UG_Tensor* UG_ModelInputSpec(const UG_LoadedModel* model, int32_t signature, int32_t index) {
  return SpecOf(model, EndpointAt(__func__, model, signature, &Signature::inputs, index));
}

int32_t UG_ModelNumOutputs(const UG_LoadedModel* model, int32_t signature) {
  return NumEndpoints(__func__, model, signature, &Signature::outputs);
}

const char* UG_ModelOutputName(const UG_LoadedModel* model, int32_t signature, int32_t index) {
  return TextOf(EndpointAt(__func__, model, signature, &Signature::outputs, index),
                &Endpoint::name);
}

const char* UG_ModelOutputTensorName(const UG_LoadedModel* model, int32_t signature,
                                     int32_t index) {
  return TextOf(EndpointAt(__func__, model, signature, &Signature::outputs, index),
                &Endpoint::tensor);
}

const UG_Tensor* UG_ModelOutputSpec(const UG_LoadedModel* model, int32_t signature, int32_t index) {
  return SpecOf(model, EndpointAt(__func__, model, signature, &Signature::outputs, index));
}

int32_t UG_ModelNumWeights(const UG_LoadedModel* model) {
  return Live(__func__, model) != nullptr ? model->num_weights() : -1;
}

const char* UG_ModelWeightName(const UG_LoadedModel* model, int32_t index) {
  const importer::Weight* const weight = WeightAt(__func__, model, index);
  return weight != nullptr ? weight->name.c_str() : nullptr;
}

int32_t UG_ModelWeightIsTrainable(const UG_LoadedModel* model, int32_t index) {
  const importer::Weight* const weight = WeightAt(__func__, model, index);
  return weight != nullptr && weight->trainable ? 1 : 0;
}

UG_Tensor* UG_GetModelWeight(UG_Context* ctx, const UG_LoadedModel* model, const char* name,
                             UG_Status* status) {
  return GuardNew<UG_Tensor>(status, [&]() -> StatusOr<UG_Tensor*> {
    constexpr char kName[] = "UG_GetModelWeight";
    UG_RETURN_IF_ERROR(CheckContext(kName, ctx));
    UG_RETURN_IF_ERROR(NotNull(kName, {{"model", model}, {"name", name}}));
    UG_ASSIGN_OR_RETURN(TensorRef value, model->Get(kName, name));
    return GiveConstant(*ctx, std::move(value));
  });
}

UG_Code UG_SetModelWeight(UG_LoadedModel* model, const char* name, const UG_Tensor* value,
                          UG_Status* status) {
  return Guard(status, [&]() -> Status {
    constexpr char kName[] = "UG_SetModelWeight";
    UG_RETURN_IF_ERROR(NotNull(kName, {{"model", model}, {"name", name}, {"value", value}}));
    UG_ASSIGN_OR_RETURN(const TensorRef elements, ReadableTensor(kName, value));
    return model->Set(kName, name, *elements);
  });
}

UG_Code UG_RunModel(UG_Context* ctx, UG_LoadedModel* model, int32_t signature,
                    const char* const* feed_names, UG_Tensor* const* feeds, int32_t num_feeds,
                    const char* const* fetch_names, UG_Tensor** outputs, int32_t num_fetches,
                    UG_Status* status) {
  Clear(outputs, num_fetches);
  return Guard(status, [&]() -> Status {
    constexpr char kName[] = "UG_RunModel";
    UG_RETURN_IF_ERROR(CheckContext(kName, ctx));
    UG_RETURN_IF_ERROR(
        CheckApart(kName, {"outputs", outputs, num_fetches}, {{"feeds", feeds, num_feeds}}));
    UG_RETURN_IF_ERROR(CheckSignature(kName, model, signature));
    NameList fed;
    NameList fetched;
    TensorPointers arguments;
    UG_RETURN_IF_ERROR(ReadNames(kName, "feed_names", feed_names, num_feeds, fed));
    UG_RETURN_IF_ERROR(ReadTensors(kName, "feeds", feeds, num_feeds, arguments));
    UG_RETURN_IF_ERROR(ReadNames(kName, "fetch_names", fetch_names, num_fetches, fetched));
    UG_RETURN_IF_ERROR(CheckArray(kName, "outputs", outputs, num_fetches));
    return RunAndGive(kName, ctx, outputs, [&](Context& context, Outputs& results) {
      return model->Run(kName, context, DefaultTracingImplementation().runtime, signature, fed,
                        arguments, fetched, results);
    });
  });
}

UG_Function* UG_ModelFunction(const UG_LoadedModel* model, int32_t signature,
                              const char* const* feed_names, int32_t num_feeds,
                              const char* const* fetch_names, int32_t num_fetches,
                              UG_Status* status) {
  return GuardNew<UG_Function>(status, [&]() -> StatusOr<UG_Function*> {
    constexpr char kName[] = "UG_ModelFunction";
    UG_RETURN_IF_ERROR(CheckSignature(kName, model, signature));
    NameList fed;
    NameList fetched;
    UG_RETURN_IF_ERROR(ReadNames(kName, "feed_names", feed_names, num_feeds, fed));
    UG_RETURN_IF_ERROR(ReadNames(kName, "fetch_names", fetch_names, num_fetches, fetched));
    UG_ASSIGN_OR_RETURN(Closure closure, model->Function(kName, signature, fed, fetched));
    return HandOver(
        New<Function>(std::move(closure), DefaultTracingImplementation().runtime).Leak());
  });
}

UG_Context* UG_ModelGraph(const UG_LoadedModel* model, int32_t signature, const char* const* names,
                          int32_t num_names, UG_Status* status) {
  return GuardNew<UG_Context>(status, [&]() -> StatusOr<UG_Context*> {
    UG_RETURN_IF_ERROR(CheckSignature("UG_ModelGraph", model, signature));
    NameList wanted;
    UG_RETURN_IF_ERROR(ReadNames("UG_ModelGraph", "names", names, num_names, wanted));
    UG_ASSIGN_OR_RETURN(Ref<GraphBuilder> builder, model->Graph(signature, wanted));
    return NewImportedGraph(std::move(builder));
  });
}

UG_Code UG_SaveModel(const UG_LoadedModel* model, const char* path, UG_Status* status) {
  return Guard(status, [&]() -> Status {
    UG_RETURN_IF_ERROR(NotNull("UG_SaveModel", {{"model", model}, {"path", path}}));
    return model->Save(path);
  });
}

}  // extern "C"
}  // namespace ug::c
