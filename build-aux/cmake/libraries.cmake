# Where each library comes from: the game's own target, the system, or source that is built here.

# Says how to find and fetch the library that configure.ac calls `variable`. PROBE is an expression
# that compiles and links only with a version that will do, and PACKAGE is Debian's.
macro(keepsake_describe variable)
  cmake_parse_arguments(about_${variable} "" "NAME;HEADER;LINK;PROBE;PACKAGE;VERSION;URL;SHA256" ""
    ${ARGN})
endmacro()

# Sets `result` to an imported target, or to nothing.
function(keepsake_find_library variable result)
  set(${result} "" PARENT_SCOPE)
  set(about about_${variable})
  find_path(KEEPSAKE_${variable}_INCLUDE_DIR ${${about}_HEADER} PATH_SUFFIXES postgresql)
  find_library(KEEPSAKE_${variable}_LIBRARY NAMES ${${about}_LINK} ${${about}_NAME})
  mark_as_advanced(KEEPSAKE_${variable}_INCLUDE_DIR KEEPSAKE_${variable}_LIBRARY)
  set(CMAKE_REQUIRED_INCLUDES "${KEEPSAKE_${variable}_INCLUDE_DIR}")
  set(CMAKE_REQUIRED_LIBRARIES "${KEEPSAKE_${variable}_LIBRARY}")
  if(NOT CMAKE_REQUIRED_INCLUDES OR NOT CMAKE_REQUIRED_LIBRARIES)
    return()
  endif()

  check_c_source_compiles("#include <${${about}_HEADER}>
    int main(void) { return ${${about}_PROBE}; }" KEEPSAKE_${variable}_WORKS)
  if(KEEPSAKE_${variable}_WORKS)
    message(STATUS "Keepsake: ${${about}_NAME} is ${CMAKE_REQUIRED_LIBRARIES}")
    add_library(Keepsake::${${about}_NAME} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(Keepsake::${${about}_NAME} PROPERTIES
      IMPORTED_LOCATION "${CMAKE_REQUIRED_LIBRARIES}"
      INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_REQUIRED_INCLUDES}")
    set(${result} Keepsake::${${about}_NAME} PARENT_SCOPE)
  else()
    unset(KEEPSAKE_${variable}_WORKS CACHE) # Ask again, once a newer one is installed.
  endif()
endfunction()

function(keepsake_fail_without variable part cause)
  set(about about_${variable})
  set(ways "Install it (on Debian, ${${about}_PACKAGE}) and leave KEEPSAKE_SYSTEM_LIBRARIES on")
  if(${about}_URL)
    string(APPEND ways ", or unpack ${${about}_URL} as the folder ${${about}_NAME} in "
      "KEEPSAKE_SOURCES")
  endif()
  if(part MATCHES "(.+)-(.+)")
    set(part "${CMAKE_MATCH_2} ${CMAKE_MATCH_1}")
    string(APPEND ways ", or leave ${CMAKE_MATCH_2} out of KEEPSAKE_PLUGINS")
  endif()
  message(FATAL_ERROR "Keepsake's ${part} needs ${${about}_NAME}, ${cause}. ${ways}.")
endfunction()

# Sets `result` to the folder of the library's source.
function(keepsake_fetch_library variable part result)
  set(about about_${variable})
  if(NOT ${about}_URL)
    keepsake_fail_without(${variable} ${part} "which was not found")
  endif()
  if(KEEPSAKE_SOURCES)
    get_filename_component(given "${KEEPSAKE_SOURCES}" ABSOLUTE BASE_DIR "${CMAKE_SOURCE_DIR}")
    if(NOT IS_DIRECTORY "${given}")
      message(FATAL_ERROR "KEEPSAKE_SOURCES is ${given}, and there is no such folder.")
    endif()
    string(APPEND given "/${${about}_NAME}")
    file(GLOB_RECURSE header "${given}/${${about}_HEADER}")
    if(header)
      set(${result} "${given}" PARENT_SCOPE)
      return()
    elseif(IS_DIRECTORY "${given}")
      keepsake_fail_without(${variable} ${part} "and ${given} does not hold its source")
    endif()
  endif()

  set(release ${${about}_NAME}-${${about}_VERSION})
  set(folder "${Keepsake_BINARY_DIR}/sources/${release}")
  set(${result} "${folder}" PARENT_SCOPE)
  if(IS_DIRECTORY "${folder}")
    return()
  endif()

  set(url "${${about}_URL}")
  if(KEEPSAKE_MIRROR)
    set(url "${KEEPSAKE_MIRROR}/${release}.tar.gz")
  endif()
  file(DOWNLOAD "${url}" "${folder}.tar.gz" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
  list(POP_FRONT status code cause)
  if(NOT code EQUAL 0)
    keepsake_fail_without(${variable} ${part} "and ${url} could not be downloaded: ${cause}")
  endif()
  file(SHA256 "${folder}.tar.gz" sum)
  if(NOT sum STREQUAL "${${about}_SHA256}")
    keepsake_fail_without(${variable} ${part}
      "and ${url} is not the pinned release: its SHA-256 is ${sum}, not ${${about}_SHA256}")
  endif()

  # The folder gets its name last, so that an interrupted run leaves nothing that passes for it.
  file(ARCHIVE_EXTRACT INPUT "${folder}.tar.gz" DESTINATION "${folder}.unpacking")
  file(GLOB unpacked "${folder}.unpacking/*")
  file(RENAME "${unpacked}" "${folder}")
  file(REMOVE_RECURSE "${folder}.tar.gz" "${folder}.unpacking")
endfunction()

# The recipe adds sources to `target`, from `source`, and may write headers in `generated`.
function(keepsake_build_library variable source result)
  set(target keepsake-${about_${variable}_NAME})
  set(generated "${Keepsake_BINARY_DIR}/headers/${about_${variable}_NAME}")
  message(STATUS "Keepsake: ${about_${variable}_NAME} is built from ${source}")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL)
  target_include_directories(${target} BEFORE PUBLIC "${generated}")
  cmake_language(CALL keepsake_recipe_${variable})
  keepsake_enclose(${target})
  set(${result} ${target} PARENT_SCOPE)
endfunction()

# Let a part, such as codec-cbor, use the library that configure.ac calls `variable`.
function(keepsake_use_library variable part)
  get_directory_property(library KEEPSAKE_${variable}_TARGET)
  if(NOT library)
    set(library "${KEEPSAKE_${variable}_TARGET}")
    if(library AND NOT TARGET "${library}")
      message(FATAL_ERROR "KEEPSAKE_${variable}_TARGET is ${library}, and there is no such target. "
        "Define it before Keepsake is added.")
    endif()
    if(NOT library AND KEEPSAKE_SYSTEM_LIBRARIES)
      keepsake_find_library(${variable} library)
    endif()
    if(library)
      keepsake_link_libraries(${library})
    else()
      keepsake_fetch_library(${variable} ${part} source)
      keepsake_build_library(${variable} "${source}" library)
    endif()
    set_property(DIRECTORY PROPERTY KEEPSAKE_${variable}_TARGET ${library})
  endif()
  target_link_libraries(keepsake-${part} PRIVATE ${library})
endfunction()
