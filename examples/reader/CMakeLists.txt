cmake_minimum_required(VERSION 3.22)
project(list_calls CXX)

add_subdirectory(../.. ptekit EXCLUDE_FROM_ALL)

add_executable(list_calls list_calls.cpp)
target_link_libraries(list_calls PRIVATE ptekit::reader)
