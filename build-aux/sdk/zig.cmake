# A toolchain file: compile for ZIG_TARGET, such as aarch64-macos.11.0, with the `zig` on the PATH.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES ZIG_TARGET)
set(CMAKE_C_COMPILER zig cc -target ${ZIG_TARGET})
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${ZIG_TARGET})

find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
if(ZIG_TARGET MATCHES windows)
  set(CMAKE_SYSTEM_NAME Windows)
  find_program(CMAKE_RC_COMPILER llvm-rc REQUIRED)
elseif(ZIG_TARGET MATCHES macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  set(CMAKE_SYSTEM_VERSION 20) # macOS 11
  set(CMAKE_USER_MAKE_RULES_OVERRIDE "${CMAKE_CURRENT_LIST_DIR}/zig-macos.cmake")
  # Debian gives this tool no plain name, except in LLVM's own folder.
  get_filename_component(llvm "${CMAKE_AR}" REALPATH)
  get_filename_component(llvm "${llvm}" DIRECTORY)
  find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool HINTS "${llvm}" REQUIRED)
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()
