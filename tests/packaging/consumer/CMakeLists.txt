cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C CXX)

find_package(unigrad 1.0 REQUIRED)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE unigrad::unigrad)
add_executable(consumer_cpp consumer.cc)
target_link_libraries(consumer_cpp PRIVATE unigrad::cpp)
