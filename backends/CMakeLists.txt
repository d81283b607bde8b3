add_subdirectory(cpu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  cpu/compiler/*.cc cpu/kernels/*.cc eager/*.cc)
add_library(unigrad_runtime STATIC ${sources})
unigrad_collect_families(unigrad_runtime Kernels cpu/kernels/kernel_table.cc.in cpu/kernels/families)
target_link_libraries(unigrad_runtime PUBLIC unigrad_cpu PRIVATE nlohmann_json::nlohmann_json)
