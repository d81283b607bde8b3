file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(unigrad SHARED ${sources})
add_library(unigrad::unigrad ALIAS unigrad)
target_include_directories(unigrad PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(unigrad PRIVATE
  unigrad_files unigrad_graphdef unigrad_model unigrad_onnx unigrad_runtime ${CMAKE_DL_LIBS})
target_compile_definitions(unigrad PRIVATE UNIGRAD_VERSION="${PROJECT_VERSION}")

# The version script alone decides what is exported. The library stays loaded, because the threads
# that used it still hold its free lists.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(unigrad PROPERTIES
  CXX_VISIBILITY_PRESET default
  LINK_DEPENDS ${exports}
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(unigrad PRIVATE
  LINKER:--version-script=${exports} LINKER:-z,nodelete LINKER:--as-needed)
# See static_guards.cc.
target_link_options(unigrad PRIVATE
  LINKER:--wrap=__cxa_guard_acquire,--wrap=__cxa_guard_release,--wrap=__cxa_guard_abort)
if(NOT UNIGRAD_SANITIZE)
  target_link_options(unigrad PRIVATE LINKER:--no-undefined)
endif()
