file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(unigrad_core STATIC ${sources})
target_include_directories(unigrad_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(unigrad_core PUBLIC
  absl::flat_hash_map absl::inlined_vector absl::status absl::statusor absl::strings
  Threads::Threads)
unigrad_collect_families(unigrad_core Ops builtin_ops.cc.in ops */ops)
