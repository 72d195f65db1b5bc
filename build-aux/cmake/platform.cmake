# What configure finds out about the platform. Sets `platform`, `conditions` and `platform_links`.
include(CheckCSourceCompiles)
include(CheckFunctionExists)

set(CMAKE_REQUIRED_QUIET ON)
set(CMAKE_REQUIRED_FLAGS -w) # The game may have made warnings errors.
set(platform_links "")
if(EMSCRIPTEN)
  set(platform WEB)
  if(KEEPSAKE_SHARED)
    message(FATAL_ERROR "Keepsake: a browser loads no shared library. Turn KEEPSAKE_SHARED off.")
  endif()
elseif(WIN32)
  set(platform WINDOWS)
else()
  set(platform POSIX)
  find_package(Threads REQUIRED)
  set(platform_links ${CMAKE_THREAD_LIBS_INIT} ${CMAKE_DL_LIBS} m)

  check_c_source_compiles("
    #include <stdatomic.h>
    _Atomic unsigned long long shared;
    int main(void) { return (int)atomic_fetch_add(&shared, 1); }" KEEPSAKE_HAS_ATOMICS)
  if(NOT KEEPSAKE_HAS_ATOMICS)
    list(APPEND platform_links atomic)
  endif()
endif()
set(conditions PLATFORM_${platform})

# Writes config.h, for a library that holds these plugins.
function(keepsake_write_config plugins)
  list(TRANSFORM plugins REPLACE "(.+)-(.+)" "X(\\1_\\2)")
  list(JOIN plugins " " builtin)
  set(config "#define BUILTIN_PLUGINS(X) ${builtin}\n")
  string(APPEND config "#define KS_PLUGINS_ARE_INSIDE\n")
  string(APPEND config "#define PLUGINS_SETTING \"KEEPSAKE_PLUGINS in CMake\"\n")
  string(APPEND config "#ifdef __FAST_MATH__\n#error Keepsake needs exact arithmetic\n#endif\n")
  foreach(define "PACKAGE_VERSION \"${Keepsake_VERSION}\"" "_GNU_SOURCE 1" "_DARWIN_C_SOURCE 1"
      "_FILE_OFFSET_BITS 64")
    string(REGEX MATCH "^[^ ]+" name "${define}")
    string(APPEND config "#undef ${name}\n#define ${define}\n")
  endforeach()

  if(platform STREQUAL "POSIX")
    file(STRINGS configure.ac checks REGEX "AC_CHECK_FUNCS")
    string(REGEX MATCHALL "[a-z][a-z0-9_]+" functions "${checks}")
    set(CMAKE_REQUIRED_LIBRARIES ${platform_links})
    foreach(function IN LISTS functions)
      string(TOUPPER HAVE_${function} macro)
      check_function_exists(${function} KEEPSAKE_${macro})
      if(KEEPSAKE_${macro})
        string(APPEND config "#define ${macro} 1\n")
      endif()
    endforeach()
  endif()
  file(CONFIGURE OUTPUT "${Keepsake_BINARY_DIR}/config.h" CONTENT "${config}")
endfunction()
