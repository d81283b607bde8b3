/* Reads the IDX files that MNIST and its relatives come in. */

#ifndef UNIGRAD_EXAMPLES_IDX_IDX_H_
#define UNIGRAD_EXAMPLES_IDX_IDX_H_

#include <unigrad/unigrad.h>

/* Reads folder/name, or else folder/name.gz, as a uint8 tensor of `rank` axes, none of them empty.
 * An error names the file. */
UG_Tensor* read_idx(UG_Context* ctx, const char* folder, const char* name, int32_t rank,
                    UG_Status* status);

#endif /* UNIGRAD_EXAMPLES_IDX_IDX_H_ */
