if(NOT PJRT_INCLUDE_DIR)
  return()
endif()

add_executable(unigrad_gpu_compile compile.cc ${PROJECT_SOURCE_DIR}/backends/pjrt/compile_options.cc)
target_include_directories(unigrad_gpu_compile PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(unigrad_gpu_compile SYSTEM PRIVATE ${PJRT_INCLUDE_DIR})
target_link_libraries(unigrad_gpu_compile PRIVATE ${CMAKE_DL_LIBS})
