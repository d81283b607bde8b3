/* unigrad: differentiable tensor computing behind a stable C ABI. This header includes all others;
 * types.h states the rules for errors, ownership and threads. */

#ifndef UNIGRAD_UNIGRAD_H_
#define UNIGRAD_UNIGRAD_H_

#include "unigrad/checker.h"
#include "unigrad/context.h"
#include "unigrad/control_flow.h"
#include "unigrad/devices.h"
#include "unigrad/extend.h"
#include "unigrad/files.h"
#include "unigrad/function.h"
#include "unigrad/graph.h"
#include "unigrad/graphdef.h"
#include "unigrad/handle_checks.h"
#include "unigrad/initializers.h"
#include "unigrad/limits.h"
#include "unigrad/metadata.h"
#include "unigrad/model.h"
#include "unigrad/onnx.h"
#include "unigrad/op.h"
#include "unigrad/ops.h"
#include "unigrad/optimizer.h"
#include "unigrad/plugin.h"
#include "unigrad/session.h"
#include "unigrad/stablehlo.h"
#include "unigrad/status.h"
#include "unigrad/tape.h"
#include "unigrad/tensor.h"
#include "unigrad/transforms.h"
#include "unigrad/types.h"
#include "unigrad/variadic.h"
#include "unigrad/zero_copy.h"

#endif /* UNIGRAD_UNIGRAD_H_ */
