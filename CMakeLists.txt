# Keepsake inside a game's CMake build: see docs/embedding.md. The project's own build is autotools,
# and this reads its lists of sources.
cmake_minimum_required(VERSION 3.21...3.25)

file(STRINGS configure.ac version REGEX "^AC_INIT")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version}")
project(Keepsake VERSION ${version} LANGUAGES C)

option(KEEPSAKE_SHARED "Make Keepsake::keepsake a shared library, which can also load modules" OFF)
option(KEEPSAKE_SYSTEM_LIBRARIES "Use the system's libraries where they are found" ON)
set(KEEPSAKE_PLUGINS default CACHE STRING "The plugins inside the library")
set(KEEPSAKE_MIRROR "" CACHE STRING "The URL of a folder that holds the pinned releases")
set(KEEPSAKE_SOURCES "" CACHE PATH "A folder of unpacked libraries, to build in place of those")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The game's settings reach this folder too, and these would break the build or change its numbers.
set(CMAKE_UNITY_BUILD OFF)
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "")
if(MSVC)
  add_compile_options(/w /fp:precise)
else()
  add_compile_options(-w -fno-fast-math)
endif()

include(build-aux/cmake/automake.cmake)
include(build-aux/cmake/names.cmake)
include(build-aux/cmake/platform.cmake)
include(build-aux/cmake/libraries.cmake)
include(build-aux/cmake/recipes.cmake)
include(build-aux/cmake/parts.cmake)

# Only what the game links is built.
set(libraries keepsake-static)
add_library(keepsake-static STATIC EXCLUDE_FROM_ALL)
if(KEEPSAKE_SHARED)
  list(APPEND libraries keepsake-shared)
  add_library(keepsake-shared SHARED EXCLUDE_FROM_ALL)
  add_library(Keepsake::keepsake ALIAS keepsake-shared)
else()
  add_library(Keepsake::keepsake ALIAS keepsake-static)
endif()

keepsake_choose_plugins(plugins)
keepsake_write_config("${plugins}")
keepsake_add_core()
foreach(plugin IN LISTS plugins)
  keepsake_add_plugin(${plugin})
endforeach()
keepsake_finish_libraries()

if(NOT platform STREQUAL "WEB")
  keepsake_add_tool()
endif()
