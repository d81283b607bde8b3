find_package(Protobuf REQUIRED)

# The generated code is a system header to us, so that warnings and lint leave it alone.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/unigrad_graphdef.pb.cc ${generated}/unigrad_graphdef.pb.h
  COMMAND protobuf::protoc --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/format --cpp_out=${generated}
          unigrad_graphdef.proto
  DEPENDS format/unigrad_graphdef.proto
  VERBATIM)
# A target of its own, since lint needs the header and nothing else.
add_custom_target(unigrad_schema DEPENDS ${generated}/unigrad_graphdef.pb.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(unigrad_graphdef STATIC ${sources} ${generated}/unigrad_graphdef.pb.cc)
target_include_directories(unigrad_graphdef SYSTEM PRIVATE ${generated})
target_link_libraries(unigrad_graphdef PUBLIC unigrad_import PRIVATE unigrad_files protobuf::libprotobuf)
add_dependencies(unigrad_graphdef unigrad_schema)
