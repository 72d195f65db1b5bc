# In one library, the inner names of the core and of each plugin must clash neither with each other
# nor with the game's. Not every linker can make names local, as build-aux/enclose has them do, so
# here the preprocessor gives each a prefix.

# Have `target` read `header` before each of its sources.
function(keepsake_include_first target scope header)
  if(MSVC)
    target_compile_options(${target} ${scope} "/FI${header}")
  else()
    target_compile_options(${target} ${scope} "SHELL:-include \"${header}\"")
  endif()
endfunction()

# keepsake_prefix_names(TARGET SCOPE SOURCE...): for the functions and variables that they define.
# It relies on clang-format, which starts a definition in the first column.
function(keepsake_prefix_names target scope)
  set(start "\n[a-z][A-Za-z0-9_ *]*[ *]([a-z][a-z0-9_]*)")
  string(MAKE_C_IDENTIFIER ${target} prefix)
  set(defines "")
  foreach(source IN LISTS ARGN)
    get_filename_component(source "${source}" ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" text)
    string(REGEX REPLACE "\\[[A-Za-z0-9_ +]*\\]" "" text "${text}")
    string(REGEX MATCHALL "${start}(\\([^;{]*{| =)" definitions "${text}")
    foreach(definition IN LISTS definitions)
      string(REGEX MATCH "^${start}" _ "${definition}")
      set(name ${CMAKE_MATCH_1})
      if(NOT definition MATCHES "^\nstatic " AND NOT name MATCHES "^ks_")
        string(APPEND defines "#define ${name} ${prefix}_${name}\n")
      endif()
    endforeach()
  endforeach()

  set(header "${Keepsake_BINARY_DIR}/names/${target}.h")
  file(CONFIGURE OUTPUT "${header}" CONTENT "${defines}")
  keepsake_include_first(${target} ${scope} "${header}")
endfunction()
