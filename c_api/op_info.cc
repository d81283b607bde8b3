#include "c_api/handles.h"
#include "c_api/lists.h"
#include "core/context/registry.h"
#include "unigrad/op.h"

namespace ug::c {
namespace {

const OpDef* RecordOf(const UG_OpInfo* info) { return reinterpret_cast<const OpDef*>(info); }
const UG_OpInfo* Wrap(const OpDef* def) { return reinterpret_cast<const UG_OpInfo*>(def); }

std::vector<const OpDef*> PublicOps() {
  std::vector<const OpDef*> ops = AllOps();
  std::erase_if(ops, [](const OpDef* def) { return def->name.starts_with('_'); });
  return ops;
}

template <typename T>
const char* NameIn(const T* record) {
  return record != nullptr ? record->name.c_str() : nullptr;
}

template <typename T>
int32_t IsList(const T* record) {
  return record != nullptr && record->list;
}

}  // namespace

extern "C" {

int32_t UG_NumOps(void) {
  return GuardValue<int32_t>(nullptr, -1, [] { return static_cast<int32_t>(PublicOps().size()); });
}

const UG_OpInfo* UG_GetOpInfo(int32_t index) {
  return GuardNew<const UG_OpInfo>(nullptr, [&] {
    const std::vector<const OpDef*> ops = PublicOps();
    return Wrap(index >= 0 && index < ops.size() ? ops[index] : nullptr);
  });
}

const UG_OpInfo* UG_FindOpInfo(const char* type) {
  return GuardNew<const UG_OpInfo>(
      nullptr, [&] { return Wrap(type != nullptr && type[0] != '_' ? FindOp(type) : nullptr); });
}

const UG_OpInfo* UG_OpInfoOf(const UG_Op* op) {
  return Live(__func__, op) != nullptr ? Wrap(&op->op.def()) : nullptr;
}

const char* UG_OpInfoName(const UG_OpInfo* info) { return NameIn(RecordOf(info)); }

const char* UG_OpInfoSummary(const UG_OpInfo* info) {
  return info != nullptr ? RecordOf(info)->summary.c_str() : nullptr;
}

uint32_t UG_OpInfoFlags(const UG_OpInfo* info) {
  if (info == nullptr) return 0;
  const OpDef& def = *RecordOf(info);
  return (!def.not_differentiable && (def.gradient || def.expand) ? UG_OP_DIFFERENTIABLE : 0) |
         (def.stateful ? UG_OP_STATEFUL : 0) | (def.expand ? UG_OP_COMPOSITE : 0) |
         (def.custom ? UG_OP_CUSTOM : 0);
}

int32_t UG_OpInfoNumInputs(const UG_OpInfo* info) { return Count(RecordOf(info), &OpDef::inputs); }

const char* UG_OpInfoInputName(const UG_OpInfo* info, int32_t index) {
  return NameIn(At(RecordOf(info), &OpDef::inputs, index));
}

int32_t UG_OpInfoInputIsList(const UG_OpInfo* info, int32_t index) {
  return IsList(At(RecordOf(info), &OpDef::inputs, index));
}

int32_t UG_OpInfoInputAccepts(const UG_OpInfo* info, int32_t index, UG_DataType dtype) {
  const InputDef* input = At(RecordOf(info), &OpDef::inputs, index);
  return input != nullptr && input->dtypes.contains(static_cast<DType>(dtype));
}

int32_t UG_OpInfoNumOutputs(const UG_OpInfo* info) {
  return Count(RecordOf(info), &OpDef::outputs);
}

const char* UG_OpInfoOutputName(const UG_OpInfo* info, int32_t index) {
  return NameIn(At(RecordOf(info), &OpDef::outputs, index));
}

int32_t UG_OpInfoOutputIsList(const UG_OpInfo* info, int32_t index) {
  return IsList(At(RecordOf(info), &OpDef::outputs, index));
}

int32_t UG_OpInfoNumAttrs(const UG_OpInfo* info) { return Count(RecordOf(info), &OpDef::attrs); }

const char* UG_OpInfoAttrName(const UG_OpInfo* info, int32_t index) {
  return NameIn(At(RecordOf(info), &OpDef::attrs, index));
}

UG_AttrKind UG_OpInfoAttrKind(const UG_OpInfo* info, int32_t index) {
  static_assert(static_cast<int>(AttrKind::kBool) == UG_ATTR_BOOL &&
                static_cast<int>(AttrKind::kObject) == UG_ATTR_FUNCTION);
  const AttrDef* attr = At(RecordOf(info), &OpDef::attrs, index);
  return attr != nullptr ? static_cast<UG_AttrKind>(attr->kind) : 0;
}

int32_t UG_OpInfoAttrIsRequired(const UG_OpInfo* info, int32_t index) {
  const AttrDef* attr = At(RecordOf(info), &OpDef::attrs, index);
  return attr != nullptr && attr->default_value.kind() == AttrKind::kUnset;
}

int32_t UG_OpInfoAttrNumChoices(const UG_OpInfo* info, int32_t index) {
  const AttrDef* attr = At(RecordOf(info), &OpDef::attrs, index);
  return attr != nullptr ? static_cast<int32_t>(attr->choices.size()) : -1;
}

const char* UG_OpInfoAttrChoice(const UG_OpInfo* info, int32_t index, int32_t choice) {
  if (choice < 0 || choice >= UG_OpInfoAttrNumChoices(info, index)) return nullptr;
  return RecordOf(info)->attrs[index].choices[choice].c_str();
}

}  // extern "C"
}  // namespace ug::c
