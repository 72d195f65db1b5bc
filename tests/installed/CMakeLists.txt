cmake_minimum_required(VERSION 3.13)
project(game C)

find_package(Keepsake 1.0 REQUIRED)
add_executable(demo ../../examples/demo/demo.c)
target_link_libraries(demo PRIVATE Keepsake::keepsake)
