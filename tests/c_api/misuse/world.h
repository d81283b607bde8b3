// Valid arguments for one call, made on demand. tools/api/samples.py says which each function gets.

#ifndef UNIGRAD_TESTS_C_API_MISUSE_WORLD_H_
#define UNIGRAD_TESTS_C_API_MISUSE_WORLD_H_

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "unigrad/unigrad.h"

namespace ug::test {

// Of contexts. With each, the caller owns the results.
enum class Kind { kEager, kScope, kDevice, kTape, kTracing, kFinalized, kCancelled, kOrphan };

// It deletes all that it made, and undoes what a call may have set for the whole process.
class World {
 public:
  // Every array is this long, so that a count may be far above the sample's and still be true.
  static constexpr int kMany = 70;
  static constexpr std::string_view kGraph =
      "node { name: 'x' op: 'Placeholder' attr { key: 'dtype' value { type: DT_FLOAT } } }"
      "node { name: 'w' op: 'Const' attr { key: 'value' value { tensor {"
      "  dtype: DT_FLOAT tensor_shape { dim { size: 2 } dim { size: 2 } } } } } }"
      "node { name: 'y' op: 'Mul' input: 'x' input: 'w' }";

  World() = default;
  World(const World&) = delete;
  World& operator=(const World&) = delete;
  ~World();

  // Runs `body` inside a shape rule.
  static void WithInference(const std::function<void(UG_Inference*)>& body);

  template <typename T>
  T* Own(T* handle, void (*deleter)(T*)) {
    owned_.emplace_back(handle, [handle, deleter] { deleter(handle); });
    return handle;
  }
  // Each is false for a pointer that the world does not own. The first deletes it too.
  bool Discard(const void* handle);
  bool Disown(const void* handle);
  void Clear();

  // The last value fills it up, twice over for the sake of pairs.
  template <typename T>
  T* Array(std::initializer_list<std::remove_const_t<T>> values) {
    using Element = std::remove_const_t<T>;
    Element* array = Own(
        new Element[2 * kMany], +[](Element* old) { delete[] old; });
    std::fill(std::copy(values.begin(), values.end(), array), array + 2 * kMany,
              *(values.end() - 1));
    return array;
  }
  // Filled with `unwritten()`.
  void** Outputs() { return Array<void*>({unwritten()}); }
  void* unwritten() { return this; }

  UG_Status* Status() { return Own(UG_NewStatus(), UG_DeleteStatus); }
  UG_Context* Context(Kind kind);

  UG_Tensor* Filled(UG_DataType dtype, std::initializer_list<int64_t> dims, double value);
  UG_Tensor* Floats(std::initializer_list<int64_t> dims) { return Filled(UG_FLOAT32, dims, 1); }
  UG_Tensor* List();
  // Of the tape: Target() depends on Source().
  UG_Tensor* Source();
  UG_Tensor* Target();
  // Of the graph: "y" depends on "x".
  UG_Tensor* Parameter();
  UG_Tensor* Result();
  // Of a trace that has ended.
  UG_Tensor* Escaped();

  UG_Function* Square();
  UG_Function* Sum();
  UG_Function* Never();
  // Of one tensor.
  UG_Results* Results();
  // A custom op of one input, with an attribute of each kind.
  UG_Op* Op();
  UG_OpDefinition* Definition();
  UG_Buffer* Buffer();
  UG_Node* Loop();
  UG_Node* Constant();
  UG_Session* Session();
  UG_LoadedModel* Model();
  static const char* SavedModelPath();
  UG_TensorFile* File();
  UG_RunMetadata* Metadata();
  UG_CheckReport* Report();
  // Its deleter counts in `destructions`.
  DLManagedTensorVersioned* DLPack();

  // As a tracer was handed it, with the numbers of a list and of a While in it.
  const UG_Trace* Trace();
  int32_t TracedList();
  int32_t TracedLoop();
  static const UG_Tracer kTracer;
  static const char* UnusedName();

  // Files in the current folder.
  static const char* GraphPath();
  const char* NpyPath();
  const char* TensorsPath();
  static const char* PluginPath();

  // A destructor for a `user` that is this world.
  static auto Destructor() -> void (*)(void*);
  static void DeleteDLPack(void* managed);
  static void SquareModel(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                          UG_Tensor** outputs, int32_t num_outputs, void* user, UG_Status* s);
  static void EchoModel(UG_Context* ctx, UG_Tensor* const* inputs, int32_t num_inputs,
                        const void* key, size_t key_bytes, UG_Results* results, void* user,
                        UG_Status* s);
  static void ShapeRule(UG_Inference* rule, const UG_Op* op, int32_t num_inputs, void* user,
                        UG_Status* s);
  static void Kernel(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs, int32_t num_inputs,
                     UG_Tensor** outputs, int32_t num_outputs, void* user, UG_Status* s);
  static void GradientRule(UG_Context* ctx, const UG_Op* op, UG_Tensor* const* inputs,
                           const int32_t* wanted, int32_t num_inputs, UG_Tensor* const* outputs,
                           UG_Tensor* const* upstreams, int32_t num_outputs, UG_Tensor** gradients,
                           void* user, UG_Status* s);

  UG_Status* const status = UG_NewStatus();  // Of making the samples.
  UG_Inference* inference = nullptr;
  float elements[4] = {};
  int destructions = 0;

 private:
  UG_Context* Keep(UG_Context* ctx) { return Own(ctx, UG_DeleteContext); }
  UG_Tensor* Keep(UG_Tensor* tensor) { return Own(tensor, UG_ReleaseTensor); }
  UG_Context* eager();
  UG_Context* tape();
  UG_Context* graph();
  UG_Context* NewGraph();
  UG_Node* LastNode(UG_Context* graph);

  std::vector<std::pair<const void*, std::function<void()>>> owned_;
  UG_Context* eager_ = nullptr;
  UG_Context* tape_ = nullptr;
  UG_Context* graph_ = nullptr;
  UG_Tensor* source_ = nullptr;
  const UG_Trace* trace_ = nullptr;
};

}  // namespace ug::test

#endif  // UNIGRAD_TESTS_C_API_MISUSE_WORLD_H_
