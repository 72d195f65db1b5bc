# A stranger's project. It gets Keepsake from a git URL or from a folder.
cmake_minimum_required(VERSION 3.18)
project(delve C)

if(FROM_URL)
  include(FetchContent)
  FetchContent_Declare(Keepsake GIT_REPOSITORY ${FROM_URL} GIT_TAG ${FROM_TAG})
  FetchContent_MakeAvailable(Keepsake)
elseif(FROM_FOLDER)
  find_package(ZLIB REQUIRED)
  set(KEEPSAKE_ZLIB_TARGET ZLIB::ZLIB)
  add_subdirectory(${FROM_FOLDER} keepsake)
endif()

add_executable(delve ${TUTORIAL}/delve.c own-names.c)
target_link_libraries(delve PRIVATE Keepsake::keepsake)
