# A small eager op or compiled call takes under a microsecond, much of it in calls between these
# files. They alone are optimised together at link time, which costs a link a few seconds and leaves
# the code for each instruction set apart.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  return()
endif()

set(eager_path_options
  -flto=auto --param=max-inline-insns-single=200 --param=inline-unit-growth=100)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # `rep stos` is slow to start on a small object, and __tls_get_addr slow to reach the free lists.
  list(APPEND eager_path_options
    -mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign -mtls-dialect=gnu2)
endif()
target_link_options(unigrad PRIVATE ${eager_path_options})

set(eager_path
  backends/eager/eager_context.cc
  backends/eager/graph_calls.cc
  backends/cpu/compiler/frame.cc
  backends/cpu/compiler/plan.cc
  backends/cpu/compiler/runtime.cc
  backends/cpu/kernels/families/elementwise.cc
  c_api/handles.cc
  c_api/wrapper.cc
  core/function/compilation.cc
  core/function/function.cc
  core/transforms/reverse/sweep.cc
  core/transforms/reverse/tape.cc
  core/context/algebra.cc
  core/context/backward.cc
  core/context/expr.cc
  core/context/op_builder.cc
  core/ops/arithmetic.cc
  core/tensor/allocator.cc
  core/tensor/tensor.cc)
