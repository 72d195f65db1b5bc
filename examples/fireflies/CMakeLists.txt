cmake_minimum_required(VERSION 3.18)
project(fireflies C)

find_package(Keepsake REQUIRED)
find_package(SDL2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(fireflies ${sources})
target_link_libraries(fireflies PRIVATE Keepsake::keepsake SDL2::SDL2)
file(GENERATE OUTPUT $<TARGET_FILE_DIR:fireflies>/keepsake.json INPUT keepsake.json)
