find_package(Protobuf REQUIRED)
find_package(Snappy REQUIRED)
# Debian's CMake package for libzip fails unless its programs are installed too.
find_path(LIBZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(LIBZIP_LIBRARY zip REQUIRED)

# A target of its own, since lint needs the schemas' headers and nothing else.
add_custom_target(unigrad_schema)

# A library of the sources in the folder `name`, and of the code for the schemas in it. That code is
# a system header to us, so that warnings and lint leave it alone.
function(unigrad_add_format name)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  file(GLOB_RECURSE schemas CONFIGURE_DEPENDS ${name}/*.proto)
  foreach(schema IN LISTS schemas)
    cmake_path(GET schema STEM stem)
    cmake_path(GET schema PARENT_PATH folder)
    add_custom_command(
      OUTPUT ${generated}/${stem}.pb.cc ${generated}/${stem}.pb.h
      COMMAND protobuf::protoc --proto_path=${folder}
              --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/graphdef/format --cpp_out=${generated} ${stem}.proto
      DEPENDS ${schema}
      VERBATIM)
    add_custom_target(${stem}_schema DEPENDS ${generated}/${stem}.pb.h)
    add_dependencies(unigrad_schema ${stem}_schema)
    list(APPEND sources ${generated}/${stem}.pb.cc)
  endforeach()
  add_library(unigrad_${name} STATIC ${sources})
  target_include_directories(unigrad_${name} SYSTEM PRIVATE ${generated})
  target_link_libraries(unigrad_${name}
    PUBLIC unigrad_import PRIVATE unigrad_files protobuf::libprotobuf ${ARGN})
  add_dependencies(unigrad_${name} unigrad_schema)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS io/*.cc npy/*.cc npz/*.cc safetensors/*.cc)
add_library(unigrad_files STATIC ${sources})
target_link_libraries(unigrad_files
  PUBLIC unigrad_cpu PRIVATE nlohmann_json::nlohmann_json ${LIBZIP_LIBRARY})
target_include_directories(unigrad_files SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIR})

file(GLOB sources CONFIGURE_DEPENDS import/*.cc)
add_library(unigrad_import STATIC ${sources})
target_link_libraries(unigrad_import PUBLIC unigrad_core)

unigrad_add_format(graphdef)
unigrad_add_format(saved_model unigrad_graphdef Snappy::snappy)
unigrad_add_format(onnx)
unigrad_add_format(model unigrad_graphdef unigrad_saved_model unigrad_onnx)
