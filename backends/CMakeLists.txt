add_subdirectory(cpu)
add_subdirectory(graphdef)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  eager/*.cc executor/*.cc files/*.cc kernels/*.cc plugin/*.cc)
add_library(unigrad_runtime STATIC ${sources})
unigrad_collect_families(unigrad_runtime kernels/families Kernels kernels/kernel_table.cc.in)
target_link_libraries(unigrad_runtime PUBLIC unigrad_cpu PRIVATE nlohmann_json::nlohmann_json)
unigrad_precompile(unigrad_runtime)
