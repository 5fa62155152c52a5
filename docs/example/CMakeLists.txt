cmake_minimum_required(VERSION 3.25)
project(Closures C)

find_package(Oxbow REQUIRED)
add_executable(closures closures.c)
target_link_libraries(closures PRIVATE Oxbow::oxbow)
