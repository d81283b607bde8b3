# Each NAME.c is a program, and a test that passes if the program does.
find_package(ZLIB REQUIRED)

# A model's signature is fixed, whatever it uses of it.
add_compile_options(-Wno-unused-parameter)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unigrad::unigrad m)
  # mnist needs data, so tests/examples runs it.
  if(NOT name STREQUAL mnist)
    add_test(NAME example.${name} COMMAND ${name})
  endif()
endforeach()

# Each plugins/NAME.c is a shared object, lib/NAME.so, for UG_LoadPlugin.
add_custom_target(example_plugins)
foreach(name replay sinc)
  add_library(${name} MODULE plugins/${name}.c)
  set_target_properties(${name} PROPERTIES PREFIX "")
  target_link_libraries(${name} PRIVATE unigrad::unigrad m)
  add_dependencies(example_plugins ${name})
endforeach()

target_sources(mnist PRIVATE checkpoint/checkpoint.c cluster/cluster.c idx/idx.c)
target_link_libraries(mnist PRIVATE ZLIB::ZLIB)
if(TARGET unigrad::mpi)
  target_link_libraries(mnist PRIVATE unigrad::mpi)
  target_compile_definitions(mnist PRIVATE WITH_MPI)
endif()

# It needs a model, which `make finetune` downloads.
add_library(wordpiece OBJECT finetune/wordpiece.c)
add_executable(finetune finetune/finetune.c finetune/fortunes.c)
target_link_libraries(finetune PRIVATE wordpiece unigrad::unigrad m)
