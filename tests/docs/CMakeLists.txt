find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME docs
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/run_pages.py
                 --compiler ${CMAKE_C_COMPILER} --library $<TARGET_FILE:unigrad>
                 --command $<TARGET_FILE:unigrad_command>)
set_tests_properties(docs PROPERTIES ENVIRONMENT UNIGRAD_PJRT_PLUGIN=${xla_plugin})
