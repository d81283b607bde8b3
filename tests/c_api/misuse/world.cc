#include "tests/c_api/misuse/world.h"

#include <cstdio>
#include <fstream>
#include <string>

#include "c_api/dlpack.h"
#include "tests/harness/model.h"

namespace ug::test {
namespace {

using harness::Owned;
using harness::Tensors;

// What the shape rule of the sample op runs, if anything.
const std::function<void(UG_Inference*)>* inside_shape_rule = nullptr;

const UG_Trace* last_compiled = nullptr;

UG_OpDefinition* Define(const char* name, UG_Status* s) {
  UG_OpDefinition* definition = UG_NewOpDefinition(name, 1, 1, nullptr, nullptr, s);
  UG_SetShapeRule(definition, World::ShapeRule, s);
  UG_SetKernel(definition, World::Kernel, s);
  return definition;
}

void RegisterSampleOp(UG_Status* s) {
  UG_OpDefinition* definition = Define("Sample", s);
  const int64_t sizes[] = {3};
  UG_DeclareAttrBool(definition, "flag", 1, s);
  UG_DeclareAttrInt(definition, "count", 3, s);
  UG_DeclareAttrFloat(definition, "scale", 3, s);
  UG_DeclareAttrString(definition, "text", "three", s);
  UG_DeclareAttrType(definition, "dtype", UG_INT32, s);
  UG_DeclareAttrIntList(definition, "sizes", sizes, 1, s);
  UG_RegisterOp(definition, s);
  UG_DeleteOpDefinition(definition);
}

}  // namespace

World::~World() {
  Clear();
  UG_DeleteStatus(status);
}

void World::Clear() {
  UG_FailAllocations(0, 0, nullptr);
  UG_SetMemoryLimit(0, nullptr);
  UG_SetTracingImplementation("graphdef", nullptr);
  while (!owned_.empty()) Discard(owned_.back().first);
}

bool World::Discard(const void* handle) {
  const auto found = std::ranges::find(owned_, handle, &decltype(owned_)::value_type::first);
  if (found != owned_.end()) found->second();
  return Disown(handle);
}

bool World::Disown(const void* handle) {
  const auto found = std::ranges::find(owned_, handle, &decltype(owned_)::value_type::first);
  if (found == owned_.end()) return false;
  owned_.erase(found);
  return true;
}

void World::WithInference(const std::function<void(UG_Inference*)>& body) {
  World w;
  const UG_Op* op = w.Op();
  UG_Tensor* x = w.Floats({2, 2});
  UG_Tensor* y = nullptr;
  inside_shape_rule = &body;
  UG_Execute(w.eager(), op, &x, 1, &y, 1, w.status);
  UG_ReleaseTensor(y);
}

UG_Context* World::eager() {
  if (eager_ == nullptr) eager_ = Keep(UG_NewEagerContext(nullptr, status));
  return eager_;
}

UG_Context* World::tape() {
  if (tape_ != nullptr) return tape_;
  tape_ = Keep(UG_NewTape(eager(), 0, status));
  source_ = Floats({2, 2});
  UG_Watch(tape_, source_, status);
  return tape_;
}

UG_Context* World::NewGraph() {
  UG_Context* trace = Keep(UG_NewTracingContext("graph", nullptr, status));
  const int64_t dims[] = {2, 2};
  UG_Tensor* x = Keep(UG_AddParameter(trace, "x", UG_FLOAT32, dims, 2, status));
  Keep(UG_NameTensor(trace, x, "y", status));
  return trace;
}

UG_Context* World::graph() {
  if (graph_ == nullptr) graph_ = NewGraph();
  return graph_;
}

UG_Context* World::Context(Kind kind) {
  UG_Context* parent = nullptr;
  switch (kind) {
    case Kind::kEager:
      parent = eager();
      break;
    case Kind::kScope:
    case Kind::kOrphan:
      parent = Keep(UG_NewScope(eager(), status));
      break;
    case Kind::kDevice:
      parent = Keep(UG_WithDevice(eager(), "/cpu:0", status));
      break;
    case Kind::kTape:
      parent = tape();
      break;
    case Kind::kTracing:
    case Kind::kFinalized:
      parent = graph();
      break;
    case Kind::kCancelled: {
      UG_Cancellation* request = Own(UG_NewCancellation(status), UG_DeleteCancellation);
      UG_Cancel(request);
      parent = Keep(UG_WithCancellation(eager(), request, status));
    }
  }
  UG_Context* child = Keep(UG_NewUnscoped(parent, status));
  if (kind == Kind::kOrphan) Discard(parent);
  if (kind == Kind::kFinalized) UG_DeleteFunction(UG_FinalizeFunction(parent, nullptr, 0, status));
  return child;
}

UG_Tensor* World::Filled(UG_DataType dtype, std::initializer_list<int64_t> dims, double value) {
  return Keep(harness::NewTensor(eager(), harness::Filled(dtype, dims, value), status));
}

UG_Tensor* World::List() {
  return Keep(UG_TensorListFromTensor(eager(), Floats({2, 2}), Filled(UG_INT32, {1}, 2), status));
}

UG_Tensor* World::Source() {
  tape();
  return source_;
}

UG_Tensor* World::Target() { return Keep(UG_Square(tape(), Source(), status)); }

UG_Tensor* World::Parameter() { return Keep(UG_FindTensor(graph(), "x", status)); }

UG_Tensor* World::Result() { return Keep(UG_FindTensor(graph(), "y", status)); }

UG_Tensor* World::Escaped() {
  UG_Context* trace = NewGraph();
  UG_Tensor* y = Keep(UG_FindTensor(trace, "y", status));
  Discard(trace);
  return y;
}

UG_Function* World::Square() {
  return Own(UG_NewFunction("square", SquareModel, 1, nullptr, nullptr, status), UG_DeleteFunction);
}

UG_Function* World::Sum() {
  return Own(harness::NewFunction("sum", 1, harness::OpModel("AddV2", {}), status).release(),
             UG_DeleteFunction);
}

UG_Results* World::Results() {
  UG_Function* echo =
      Own(UG_NewVariadicFunction("echo", "eager", EchoModel, nullptr, nullptr, status),
          UG_DeleteFunction);
  UG_Tensor* x = Floats({2});
  return Own(UG_CallVariadic(eager(), echo, &x, 1, status), UG_DeleteResults);
}

void World::EchoModel(UG_Context* /*ctx*/, UG_Tensor* const* inputs, int32_t num_inputs,
                      const void* /*key*/, size_t /*key_bytes*/, UG_Results* results,
                      void* /*user*/, UG_Status* s) {
  UG_SetResults(results, inputs, num_inputs, s);
  UG_SetResultsNote(results, results, nullptr, s);
}

UG_Function* World::Never() {
  const auto never = [](UG_Context* c, const Tensors& /*inputs*/, UG_Status* s) {
    return Tensors{UG_NewScalar(c, UG_BOOL, 0, s)};
  };
  return Own(harness::NewFunction("never", 1, never, status).release(), UG_DeleteFunction);
}

UG_Op* World::Op() {
  if (UG_FindOpInfo("Sample") == nullptr) RegisterSampleOp(status);
  return Own(UG_NewOp("Sample", status), UG_DeleteOp);
}

UG_OpDefinition* World::Definition() {
  return Own(Define(UnusedName(), status), UG_DeleteOpDefinition);
}

UG_Buffer* World::Buffer() { return Own(UG_TensorToString(Floats({}), status), UG_DeleteBuffer); }

UG_Node* World::LastNode(UG_Context* graph) {
  return Own(UG_GetNode(graph, UG_NumNodes(graph, status) - 1, status), UG_DeleteNode);
}

UG_Node* World::Loop() {
  UG_Tensor* x = Parameter();
  UG_Tensor* y = nullptr;
  UG_While(graph(), Never(), Square(), &x, 1, &y, nullptr, status);
  Keep(y);
  return LastNode(graph());
}

UG_Node* World::Constant() {
  Keep(UG_NewScalar(graph(), UG_FLOAT32, 1, status));
  return LastNode(graph());
}

UG_Session* World::Session() { return Own(UG_NewSession(graph(), status), UG_DeleteSession); }

const char* World::SavedModelPath() {
  std::ofstream("saved_model.pbtxt")
      << "meta_graphs { meta_info_def { tags: 'serve' } graph_def { " << kGraph << " } }";
  return "saved_model.pbtxt";
}

UG_LoadedModel* World::Model() {
  return Own(UG_LoadModel(GraphPath(), nullptr, 0, status), UG_DeleteLoadedModel);
}

UG_TensorFile* World::File() {
  return Own(UG_OpenTensorFile(TensorsPath(), status), UG_DeleteTensorFile);
}

UG_RunMetadata* World::Metadata() {
  UG_RunMetadata* metadata = Own(UG_NewRunMetadata(status), UG_DeleteRunMetadata);
  UG_Context* recording = Keep(UG_WithRunMetadata(eager(), metadata, status));
  Keep(harness::Call(recording, Square(), {Floats({})}, status)[0]);
  return metadata;
}

UG_CheckReport* World::Report() {
  UG_Tensor* x = Floats({});
  return Own(UG_CheckGradients(eager(), Square(), &x, 1, nullptr, status), UG_DeleteCheckReport);
}

DLManagedTensorVersioned* World::DLPack() {
  auto* managed = Own(
      new DLManagedTensorVersioned{.manager = this, .data = elements, .bits = 32},
      +[](DLManagedTensorVersioned* old) { delete old; });
  managed->deleter = [](DLManagedTensorVersioned* self) { Destructor()(self->manager); };
  return managed;
}

// Its programs return their first input.
const UG_Tracer World::kTracer = {
    .struct_size = sizeof(UG_Tracer),
    .compile = [](const UG_Trace* trace, void* user,
                  UG_Status*) { return last_compiled = trace, user; },
    .run = [](UG_Context*, void*, UG_Tensor* const* inputs, int32_t, UG_Tensor** outputs, int32_t,
              void*, UG_Status*) { outputs[0] = inputs[0]; }};

const UG_Trace* World::Trace() {
  if (trace_ != nullptr) return trace_;
  [[maybe_unused]] static const UG_Code registered =
      UG_RegisterTracer("sample", &kTracer, nullptr, nullptr, status);
  const auto model = [never = Never(), square = Square(), shape = Filled(UG_INT32, {1}, 2)](
                         UG_Context* c, const Tensors& in, UG_Status* s) {
    UG_Tensor* looped = nullptr;
    UG_While(c, never, square, in.data(), 1, &looped, nullptr, s);
    UG_Tensor* list = UG_TensorListFromTensor(c, looped, shape, s);
    return Tensors{UG_TensorListStack(c, list, shape, UG_FLOAT32, -1, s)};
  };
  UG_SetTracingImplementation("sample", status);
  UG_Function* function =
      Own(harness::NewFunction("traced", 1, model, status).release(), UG_DeleteFunction);
  Keep(harness::Call(eager(), function, {Floats({2, 2})}, status)[0]);
  return trace_ = last_compiled;
}

int32_t World::TracedList() {
  int32_t value = UG_TraceNumValues(Trace()) - 1;
  while (value >= 0 && UG_TensorType(UG_TraceValue(trace_, value)) != UG_VARIANT) --value;
  return value;
}

int32_t World::TracedLoop() {
  int32_t op = UG_TraceNumOps(Trace()) - 1;
  while (op >= 0 && UG_OpType(UG_TraceOp(trace_, op)) != std::string_view("While")) --op;
  return op;
}

const char* World::UnusedName() {
  static int count = 0;
  static std::string name;
  name = "Unused" + std::to_string(++count);
  return name.c_str();
}

const char* World::GraphPath() {
  if (std::FILE* file = std::fopen("graph.pbtxt", "w")) {
    std::fwrite(kGraph.data(), 1, kGraph.size(), file);
    std::fclose(file);
  }
  return "graph.pbtxt";
}

const char* World::NpyPath() {
  UG_SaveNpy("tensor.npy", Floats({2}), status);
  return "tensor.npy";
}

const char* World::TensorsPath() {
  const char* word = "word";
  UG_Tensor* tensor = Floats({2});
  UG_SaveTensors("tensors.safetensors", &word, &tensor, 1, &word, &word, 1, status);
  return "tensors.safetensors";
}

const char* World::PluginPath() { return UNIGRAD_PLUGIN; }

auto World::Destructor() -> void (*)(void*) {
  return [](void* world) {
    if (world != nullptr) ++static_cast<World*>(world)->destructions;
  };
}

void World::DeleteDLPack(void* managed) {
  auto* const tensor = static_cast<DLManagedTensorVersioned*>(managed);
  if (tensor != nullptr) tensor->deleter(tensor);
}

void World::SquareModel(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                        UG_Tensor** outputs, int32_t /*num_outputs*/, void* /*user*/,
                        UG_Status* s) {
  outputs[0] = UG_Square(ctx, num_inputs > 0 ? inputs[0] : nullptr, s);
}

void World::ShapeRule(UG_Inference* rule, const UG_Op* /*op*/, int32_t /*num_inputs*/,
                      void* /*user*/, UG_Status* s) {
  if (const auto* body = std::exchange(inside_shape_rule, nullptr)) (*body)(rule);
  UG_InferOutputLike(rule, 0, 0, s);
}

void World::Kernel(UG_Context* /*ctx*/, const UG_Op* /*op*/, UG_Tensor* const* inputs,
                   int32_t /*num_inputs*/, UG_Tensor** outputs, int32_t /*num_outputs*/,
                   void* /*user*/, UG_Status* /*s*/) {
  outputs[0] = inputs[0];
}

void World::GradientRule(UG_Context* /*ctx*/, const UG_Op* /*op*/, UG_Tensor* const* /*inputs*/,
                         const int32_t* /*wanted*/, int32_t /*num_inputs*/,
                         UG_Tensor* const* /*outputs*/, UG_Tensor* const* upstreams,
                         int32_t /*num_outputs*/, UG_Tensor** gradients, void* /*user*/,
                         UG_Status* /*s*/) {
  gradients[0] = upstreams[0];
}

}  // namespace ug::test
