// unigrad for C++17: a header-only layer over the C API. This header includes all of it.

#ifndef UNIGRAD_UNIGRAD_HPP_
#define UNIGRAD_UNIGRAD_HPP_

#include "unigrad/cpp/checker.h"
#include "unigrad/cpp/context.h"
#include "unigrad/cpp/control_flow.h"
#include "unigrad/cpp/custom_op.h"
#include "unigrad/cpp/devices.h"
#include "unigrad/cpp/files.h"
#include "unigrad/cpp/function.h"
#include "unigrad/cpp/graph.h"
#include "unigrad/cpp/initializers.h"
#include "unigrad/cpp/model.h"
#include "unigrad/cpp/op.h"
#include "unigrad/cpp/operators.h"
#include "unigrad/cpp/ops.h"
#include "unigrad/cpp/optimizer.h"
#include "unigrad/cpp/process.h"
#include "unigrad/cpp/tape.h"
#include "unigrad/cpp/tensor.h"
#include "unigrad/cpp/transforms.h"
#include "unigrad/cpp/tree.h"

#endif  // UNIGRAD_UNIGRAD_HPP_
