add_subdirectory(cpu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  cpu/compiler/*.cc cpu/kernels/*.cc stablehlo/*.cc pjrt/*.cc eager/*.cc)
list(FILTER sources EXCLUDE REGEX "/pjrt/(c_plugin|no_plugin|compile_options).cc$")
add_library(unigrad_runtime STATIC ${sources})
unigrad_collect_families(unigrad_runtime Kernels cpu/kernels/kernel_table.cc.in cpu/kernels/families)
unigrad_collect_families(unigrad_runtime Rules stablehlo/rule_table.cc.in stablehlo/families)
target_link_libraries(unigrad_runtime
  PUBLIC unigrad_cpu PRIVATE unigrad_pjrt_plugin nlohmann_json::nlohmann_json)

# Apart, so that nothing else is compiled again when the header turns up.
if(PJRT_INCLUDE_DIR)
  add_library(unigrad_pjrt_plugin STATIC pjrt/c_plugin.cc pjrt/compile_options.cc)
  target_include_directories(unigrad_pjrt_plugin SYSTEM PRIVATE ${PJRT_INCLUDE_DIR})
else()
  add_library(unigrad_pjrt_plugin STATIC pjrt/no_plugin.cc)
endif()
target_link_libraries(unigrad_pjrt_plugin PRIVATE unigrad_core ${CMAKE_DL_LIBS})
