/* The handle types, and the rules that hold for every function of the API.
 *
 * Errors. The status is the last argument and it is sticky: a call that is handed a failed status
 * does no work, so a model needs one check at its end, and reports its first error. On failure a
 * call returns NULL, the code, or -1 for a count, sets its outputs to NULL, and still runs the
 * destructors that it was given. The status may be NULL. Nothing aborts, throws or prints.
 *
 * Neutral values. For a NULL handle or an index out of range, a function that takes no status gives
 * NULL for a pointer, -1 for a count, size or index, NaN for a double, and 0 for a truth value,
 * flags, a dtype, a kind or a size_t, unless its comment says otherwise.
 *
 * Arguments. Strings are UTF-8 and end with a NUL. A truth value is an int32_t: nonzero going in,
 * and 1 coming out. An array may be NULL if its count is 0; no other pointer may, unless its name
 * ends in `or_null` or its comment says so. Output arrays must not overlap input arrays.
 *
 * Ownership. Arguments are borrowed for the call: none consumes a handle, and what it keeps of a
 * string or array is a copy. A returned tensor belongs to the nearest scope around the context that
 * made it, or to the caller if there is none or UG_NewUnscoped comes first. Any other handle that
 * is returned and is not const is the caller's to delete, in any order. Release and delete accept
 * NULL. handle_checks.h finds mistakes in all this.
 *
 * Callbacks come as function, `user` pointer and destructor. The destructor may be NULL; it runs
 * exactly once, at the last reference, on any thread. No lock is held while a callback runs, it may
 * run concurrently with itself, and its status reaches the caller unchanged.
 *
 * Threads. Tensors, functions, sessions and eager contexts may be shared between threads. A status,
 * op, options object, scope, tape or tracing context belongs to one thread at a time. The API has
 * no thread-local state. */

#ifndef UNIGRAD_TYPES_H_
#define UNIGRAD_TYPES_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct UG_Buffer UG_Buffer;
typedef struct UG_Context UG_Context;
typedef struct UG_Function UG_Function;
typedef struct UG_Op UG_Op;
typedef struct UG_Status UG_Status;
typedef struct UG_Tensor UG_Tensor;

/* The numbers are abseil's and TensorFlow's. */
typedef int32_t UG_Code;
enum {
  UG_OK = 0,
  UG_CANCELLED = 1,
  UG_UNKNOWN = 2,
  UG_INVALID_ARGUMENT = 3,
  UG_DEADLINE_EXCEEDED = 4,
  UG_NOT_FOUND = 5,
  UG_ALREADY_EXISTS = 6,
  UG_PERMISSION_DENIED = 7,
  UG_RESOURCE_EXHAUSTED = 8,
  UG_FAILED_PRECONDITION = 9,
  UG_ABORTED = 10,
  UG_OUT_OF_RANGE = 11,
  UG_UNIMPLEMENTED = 12,
  UG_INTERNAL = 13,
  UG_UNAVAILABLE = 14,
  UG_DATA_LOSS = 15,
  UG_UNAUTHENTICATED = 16
};

/* The numbers are TensorFlow's. A bool takes one byte; a variant is a scalar that holds a list. A
 * complex number is its real and then its imaginary part, as in C's `float _Complex`. */
typedef int32_t UG_DataType;
enum {
  UG_FLOAT32 = 1,
  UG_FLOAT64 = 2,
  UG_INT32 = 3,
  UG_UINT8 = 4,
  UG_INT16 = 5,
  UG_INT8 = 6,
  UG_COMPLEX64 = 8,
  UG_INT64 = 9,
  UG_BOOL = 10,
  UG_BFLOAT16 = 14,
  UG_UINT16 = 17,
  UG_COMPLEX128 = 18,
  UG_FLOAT16 = 19,
  UG_VARIANT = 21,
  UG_UINT32 = 22,
  UG_UINT64 = 23
};

/* Flags for reading a file. */
enum {
  UG_LOAD_AS_STORED = 1 /* Every tensor keeps the dtype that the file gives it. */
};

#ifdef __cplusplus
}
#endif

#endif /* UNIGRAD_TYPES_H_ */
