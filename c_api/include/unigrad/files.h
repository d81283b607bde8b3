/* Tensors in files: many by name as safetensors or NumPy's .npz, or one as .npy.
 *
 * A save is atomic and durable: whatever interrupts it, `path` holds either all of the old file or
 * all of the new one. It follows symbolic links, and keeps the permissions, ACL and extended
 * attributes of the file it replaces. A pipe, a device or a descriptor such as /dev/stdout is
 * written to directly. UG_GetErrno tells why a read or a write failed.
 *
 * Without UG_LOAD_AS_STORED a load widens these dtypes, and never rounds: float16 and bfloat16
 * become float32; int8, int16 and uint16 become int32; uint32 and uint64 become int64. A type that
 * is no dtype is UNIMPLEMENTED, and a file that is cut off or corrupt is DATA_LOSS. */

#ifndef UNIGRAD_FILES_H_
#define UNIGRAD_FILES_H_

#include "unigrad/types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the bytes of a buffer, such as an exported graph. Any thread. */
UG_Code UG_SaveBuffer(const char* path, const UG_Buffer* buffer, UG_Status* status);

/* Writes a .npy file. The tensor must be neither traced nor a list, and the format has no
 * bfloat16. Any thread. */
UG_Code UG_SaveNpy(const char* path, const UG_Tensor* tensor, UG_Status* status);

/* Reads a .npy file of any version, byte order and memory order. In a tracing context the result is
 * a constant of the graph. The context's scope owns it, or else the caller. */
UG_Tensor* UG_LoadNpy(UG_Context* ctx, const char* path, UG_Status* status);
/* The same with 0 or UG_LOAD_AS_STORED. */
UG_Tensor* UG_LoadNpyWithFlags(UG_Context* ctx, const char* path, uint32_t flags,
                               UG_Status* status);

/* Writes a safetensors file that holds tensors[i] as names[i], and values[j] as the metadata of
 * keys[j]. Names are distinct, and so are keys; all strings are UTF-8. The same arguments always
 * give the same bytes. Any thread. */
UG_Code UG_SaveTensors(const char* path, const char* const* names, UG_Tensor* const* tensors,
                       int32_t num_tensors, const char* const* keys, const char* const* values,
                       int32_t num_keys, UG_Status* status);

/* An open safetensors or .npz file, TensorFlow checkpoint, or .npy file, whose one tensor is
 * "arr_0". Opening reads and checks its header, and a tensor is read when it is asked for; a later
 * save to the same path does not disturb it. The caller deletes it, which closes the file. Any
 * number of threads may use one. */
typedef struct UG_TensorFile UG_TensorFile;
UG_TensorFile* UG_OpenTensorFile(const char* path, UG_Status* status);
void UG_DeleteTensorFile(UG_TensorFile* file);

/* An unknown name is NOT_FOUND, with the nearest ones in the message. The result does not depend on
 * the file, and is owned as by UG_LoadNpy. */
UG_Tensor* UG_LoadTensor(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                         UG_Status* status);
/* The same with 0 or UG_LOAD_AS_STORED. */
UG_Tensor* UG_LoadTensorWithFlags(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                                  uint32_t flags, UG_Status* status);

/* The same for some rows of the tensor, which are indices of its first axis, in any order. Only
 * those are read, so the tensor may be larger than memory. But `file` reads a compressed one, or a
 * checkpoint's, whole and keeps it. */
UG_Tensor* UG_LoadRows(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                       const int64_t* rows, int32_t num_rows, uint32_t flags, UG_Status* status);

/* A tensor with no elements that has the stored dtype and shape, for UG_TensorType, UG_TensorRank
 * and UG_TensorDims. The context's scope owns it, or else the caller. */
UG_Tensor* UG_LoadTensorSpec(UG_Context* ctx, const UG_TensorFile* file, const char* name,
                             UG_Status* status);

/* The names of the tensors and the keys of the metadata, in the order of the header, and the value
 * of a key. The file owns the strings. An unknown key gives NULL. */
int32_t UG_TensorFileNumTensors(const UG_TensorFile* file);
const char* UG_TensorFileTensorName(const UG_TensorFile* file, int32_t index);
int32_t UG_TensorFileNumKeys(const UG_TensorFile* file);
const char* UG_TensorFileKey(const UG_TensorFile* file, int32_t index);
const char* UG_TensorFileValue(const UG_TensorFile* file, const char* key);

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_FILES_H_ */
