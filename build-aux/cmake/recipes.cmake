# The pinned release of each library, and how to compile it. Their own build systems are not run:
# not all of them have one for CMake, and those that do would add targets and options to the game's.
include(TestBigEndian)

# keepsake_take(PATTERN...): compile these files of the library.
function(keepsake_take)
  list(TRANSFORM ARGN PREPEND "${source}/")
  file(GLOB_RECURSE files ${ARGN})
  target_sources(${target} PRIVATE ${files})
endfunction()

# keepsake_rename(NAME...): give a prefix to inner names that a game might have too.
function(keepsake_rename)
  list(TRANSFORM ARGN REPLACE ".+" "\\0=keepsake_\\0")
  target_compile_definitions(${target} PRIVATE ${ARGN})
endfunction()

keepsake_describe(JANSSON NAME jansson HEADER jansson.h LINK jansson PACKAGE libjansson-dev
  PROBE "!json_object_getn(0, 0, 0)"
  VERSION 2.14 URL https://github.com/akheron/jansson/archive/v2.14.tar.gz
  SHA256 c739578bf6b764aa0752db9a2fdadcfe921c78f1228c7ec0bb47fa804c55d17b)

function(keepsake_recipe_JANSSON)
  keepsake_take(src/*.c)
  target_include_directories(${target} PUBLIC "${source}/src")
  set(json_inline inline)
  set(json_have_long_long 1)
  set(json_have_localeconv 1)
  set(json_have_sync_builtins 0)
  set(json_have_atomic_builtins 0)
  if(platform STREQUAL "WINDOWS")
    set(has USE_WINDOWS_CRYPTOAPI HAVE_STDINT_H)
    keepsake_link_libraries(advapi32)
  else()
    set(has USE_URANDOM HAVE_STDINT_H HAVE_ATOMIC_BUILTINS HAVE_CLOSE HAVE_FCNTL_H HAVE_GETPID
      HAVE_OPEN HAVE_READ HAVE_SCHED_H HAVE_SCHED_YIELD HAVE_UNISTD_H)
    set(json_have_atomic_builtins 1)
  endif()
  list(TRANSFORM has REPLACE ".+" "#define \\0 1\n")
  string(CONCAT has ${has})
  file(CONFIGURE OUTPUT "${generated}/jansson_private_config.h" CONTENT "${has}")
  target_compile_definitions(${target} PRIVATE HAVE_CONFIG_H)
  configure_file("${source}/src/jansson_config.h.in" "${generated}/jansson_config.h" @ONLY)

  # A game's own JSON code may well define the same names.
  get_target_property(files ${target} SOURCES)
  keepsake_prefix_names(${target} PUBLIC ${files})
  target_compile_definitions(${target} INTERFACE JANSSON_IS_INSIDE)
endfunction()

keepsake_describe(CBOR NAME libcbor HEADER cbor.h LINK cbor PACKAGE libcbor-dev
  PROBE "(int)cbor_encode_null(0, 0)"
  VERSION 0.10.2 URL https://github.com/PJK/libcbor/archive/refs/tags/v0.10.2.tar.gz
  SHA256 e75f712215d7b7e5c89ef322a09b701f7159f028b8b48978865725f00f79875b)

# The codec uses only the streaming decoder and the encoders.
function(keepsake_recipe_CBOR)
  foreach(file encoding streaming internal/encoders internal/loaders callbacks)
    target_sources(${target} PRIVATE "${source}/src/cbor/${file}.c")
  endforeach()
  target_include_directories(${target} PUBLIC "${source}/src")
  string(REPLACE "." ";" version ${about_CBOR_VERSION})
  list(POP_FRONT version CBOR_VERSION_MAJOR CBOR_VERSION_MINOR CBOR_VERSION_PATCH)
  set(CBOR_BUFFER_GROWTH 2)
  set(CBOR_MAX_STACK_SIZE 2048)
  configure_file("${source}/src/cbor/configuration.h.in" "${generated}/cbor/configuration.h")
  file(CONFIGURE OUTPUT "${generated}/cbor/cbor_export.h" CONTENT "#define CBOR_EXPORT\n")
  test_big_endian(KEEPSAKE_BIG_ENDIAN)
  if(KEEPSAKE_BIG_ENDIAN)
    target_compile_definitions(${target} PRIVATE IS_BIG_ENDIAN)
  endif()
endfunction()

keepsake_describe(SODIUM NAME libsodium HEADER sodium.h LINK sodium PACKAGE libsodium-dev
  PROBE "(int)crypto_aead_xchacha20poly1305_ietf_keybytes()"
  VERSION 1.0.18 URL https://github.com/jedisct1/libsodium/archive/1.0.18.tar.gz
  SHA256 d59323c6b712a1519a5daf710b68f5e7fde57040845ffec53850911f10a5d4f4)

# Its portable code, which suits every processor.
function(keepsake_recipe_SODIUM)
  configure_file("${source}/builds/msvc/version.h" "${generated}/sodium/version.h" COPYONLY)
  set(source "${source}/src/libsodium")
  keepsake_take(*.c)
  target_include_directories(${target} PUBLIC "${source}/include" "${source}/include/sodium"
    PRIVATE "${generated}/sodium")
  target_compile_definitions(${target} PUBLIC SODIUM_STATIC PRIVATE CONFIGURED=1 _GNU_SOURCE)
  keepsake_rename(alloc_region decode_string encode_string fill_first_blocks fill_memory_blocks
    fill_segment_ref finalize free_instance free_region initial_hash initialize validate_inputs
    PBKDF2_SHA256)
  if(platform STREQUAL "POSIX")
    target_compile_definitions(${target} PRIVATE HAVE_PTHREAD=1)
  elseif(platform STREQUAL "WINDOWS")
    keepsake_link_libraries(advapi32)
  endif()
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -fno-strict-aliasing -fno-strict-overflow)
  endif()
endfunction()

keepsake_describe(ZSTD NAME zstd HEADER zstd.h LINK zstd PACKAGE libzstd-dev
  PROBE "(int)ZSTD_compress2(0, 0, 0, 0, 0)"
  VERSION 1.5.7 URL https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz
  SHA256 eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3)

function(keepsake_recipe_ZSTD)
  keepsake_take(lib/common/*.c lib/compress/*.c lib/decompress/*.c)
  target_include_directories(${target} PUBLIC "${source}/lib")
  target_compile_definitions(${target} PUBLIC ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBLE=
    PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0)
  keepsake_rename(g_debuglevel)
endfunction()

keepsake_describe(ZLIB NAME zlib HEADER zlib.h LINK z PACKAGE zlib1g-dev
  PROBE "deflateEnd(0)"
  VERSION 1.3.1 URL https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz
  SHA256 9a93b2b7dfdac77ceba5a558a580e74667dd6fede4585b91eefb60f03b72df23)

function(keepsake_recipe_ZLIB)
  foreach(file adler32 crc32 deflate inffast inflate inftrees trees zutil)
    target_sources(${target} PRIVATE "${source}/${file}.c")
  endforeach()
  target_include_directories(${target} PUBLIC "${source}")
  # Its own way to stay clear of another copy, which many games have for their images.
  target_compile_definitions(${target} PUBLIC Z_PREFIX)
  keepsake_rename(z_errmsg)
endfunction()

# configure.ac says why only some versions will do.
keepsake_describe(LMDB NAME lmdb HEADER lmdb.h LINK lmdb PACKAGE liblmdb-dev
  PROBE "mdb_env_create(0) + sizeof(char[MDB_VERSION_FULL < MDB_VERINT(0, 9, 90) ? 1 : -1])"
  VERSION 0.9.31
  URL https://git.openldap.org/openldap/openldap/-/archive/LMDB_0.9.31/openldap-LMDB_0.9.31.tar.gz
  SHA256 d35d4f6f46313d62fd342c9dcbf574432919ce5e802d2b6cbe2ebd549821e5c4)

function(keepsake_recipe_LMDB)
  set(source "${source}/libraries/liblmdb")
  keepsake_take(mdb.c midl.c)
  target_include_directories(${target} PUBLIC "${source}")
  # Its assertions are among its checks on a damaged file.
  target_compile_options(${target} PRIVATE -UNDEBUG)
endfunction()

keepsake_describe(LIBPQ NAME libpq HEADER libpq-fe.h LINK pq PACKAGE libpq-dev
  PROBE "PQlibVersion()")
