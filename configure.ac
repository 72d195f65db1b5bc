AC_PREREQ([2.69])
AC_INIT([Keepsake], [1.1.0], [], [keepsake])

# Autoconf keeps removing "core", taking it for a crash's, and trips over our folder of that name.
rm() {
  for word; do
    shift
    test "$word" = core || set -- "$[@]" "$word"
  done
  command rm "$[@]"
}

AC_CONFIG_SRCDIR([include/keepsake/keepsake.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_LN_S
AM_PROG_AR
LT_INIT([dlopen win32-dll disable-static])
PKG_PROG_PKG_CONFIG
PKG_INSTALLDIR

AS_CASE([$host_os],
  [mingw*], [platform=windows],
  [emscripten*], [platform=web],
  [platform=posix])
AM_CONDITIONAL([PLATFORM_POSIX], [test $platform = posix])
AM_CONDITIONAL([PLATFORM_WINDOWS], [test $platform = windows])
AM_CONDITIONAL([PLATFORM_WEB], [test $platform = web])

# With no shared library there are no modules: the chosen plugins go into libkeepsake.a.
AM_CONDITIONAL([STATIC], [test "$enable_shared" = no])
AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
AS_IF([test "$enable_shared" = no], [], [test $platform = web],
  [AC_MSG_ERROR([a browser loads no modules: add --disable-shared])], [PRIVATE=.private])
dnl Whoever links a static build needs its libraries too, with or without pkg-config's --static.
AC_SUBST([PRIVATE])

AS_IF([test $platform = posix], [
  AS_IF([test "$enable_shared" = yes], [AC_SEARCH_LIBS([dlopen], [dl])])
  AC_SEARCH_LIBS([pthread_create], [pthread])
  AC_CHECK_FUNCS([getauxval pthread_condattr_setclock])
])
AC_SEARCH_LIBS([floor], [m])
KS_ATOMICS

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wvla -Wwrite-strings"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes"
# A callback's signature is fixed, and a struct's unnamed members are meant to be zero.
WARNING_CFLAGS="$WARNING_CFLAGS -Wno-unused-parameter -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])
AM_CONDITIONAL([HAVE_VERSION_SCRIPT], [test $platform = posix && test "$with_gnu_ld" = yes])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.14])
# LMDB 1.0, whose previews are numbered from 0.9.90, cannot open the files that players have.
# On macOS, a commit is not durable before 0.9.36.
AS_CASE([$host_os], [darwin*], [oldest_lmdb=0.9.36], [oldest_lmdb=0.9])
KS_DEPENDENCY([lmdb], [LMDB], [lmdb >= $oldest_lmdb, lmdb < 0.9.90], [the lmdb backend])
KS_DEPENDENCY([libpq], [LIBPQ], [libpq >= 10], [the postgres backend])
KS_DEPENDENCY([libsodium], [SODIUM], [libsodium], [the adventure codec and the seal filter])
KS_DEPENDENCY([libcbor], [CBOR], [libcbor], [the cbor codec])
KS_DEPENDENCY([zlib], [ZLIB], [zlib], [the deflate filter])
KS_DEPENDENCY([zstd], [ZSTD], [libzstd], [the zstd filter])
KS_DEPENDENCY([sdl2], [SDL2], [sdl2 >= 2.0.18], [the example game])
KS_DEPENDENCY([cunit], [CUNIT], [cunit], [the tests])
KS_DEPENDENCY([sqlite], [SQLITE], [sqlite3], [the benchmark against SQLite])

AC_CACHE_CHECK([for cereal], [ks_cv_cereal],
  [AS_IF([$CC $CPPFLAGS -x c++ -include cereal/version.hpp -E /dev/null >&AS_MESSAGE_LOG_FD 2>&1],
    [ks_cv_cereal=yes], [ks_cv_cereal=no])])
AS_IF([test $ks_cv_cereal = no], [left_out="$left_out
  the benchmark of structs (needs cereal and C++)"])
AM_CONDITIONAL([HAVE_CEREAL], [test $ks_cv_cereal = yes])

AC_ARG_WITH([lowdown], [AS_HELP_STRING([--without-lowdown], [leave out the manual pages])])
AS_IF([test "$with_lowdown" != no], [AC_CHECK_PROG([LOWDOWN], [lowdown], [lowdown])])
AS_IF([test -z "$LOWDOWN"], [
  AS_IF([test "$with_lowdown" = yes], [AC_MSG_ERROR([--with-lowdown needs lowdown, which was not found])])
  left_out="$left_out
  the manual pages (needs lowdown)"])
AM_CONDITIONAL([HAVE_LOWDOWN], [test -n "$LOWDOWN"])

AC_ARG_WITH([plugins],
  [AS_HELP_STRING([--with-plugins=NAME,...], [build only these plugins])], [], [with_plugins=all])
KS_PLUGIN([backend], [memory])
KS_PLUGIN([backend], [posix], [test $platform = posix])
KS_PLUGIN([backend], [win32], [test $platform = windows], [-lntdll])
AM_CONDITIONAL([PLUGIN_FILE], [test -z "$PLUGIN_POSIX_TRUE" || test -z "$PLUGIN_WIN32_TRUE"])
KS_PLUGIN([backend], [lmdb], [test $have_lmdb = yes], [$LMDB_LIBS])
KS_PLUGIN([backend], [postgres], [test $have_libpq = yes && test $platform = posix], [$LIBPQ_LIBS])
KS_PLUGIN([backend], [localstorage], [test $platform = web])
KS_PLUGIN([backend], [indexeddb], [test $platform = web],
  [-sASYNCIFY -sASYNCIFY_STACK_SIZE=65536])
KS_PLUGIN([codec], [raw])
KS_PLUGIN([codec], [json])
KS_PLUGIN([codec], [cartridge])
KS_PLUGIN([codec], [fxsv])
KS_PLUGIN([codec], [adventure], [test $have_libsodium = yes], [$SODIUM_LIBS])
KS_PLUGIN([codec], [cbor], [test $have_libcbor = yes], [$CBOR_LIBS])
KS_PLUGIN([filter], [base64])
KS_PLUGIN([filter], [deflate], [test $have_zlib = yes], [$ZLIB_LIBS])
KS_PLUGIN([filter], [frame])
KS_PLUGIN([filter], [seal], [test $have_libsodium = yes], [$SODIUM_LIBS])
KS_PLUGIN([filter], [zstd], [test $have_zstd = yes], [$ZSTD_LIBS])
KS_PLUGIN([schema], [rules])
KS_PLUGIN([schema], [quiz])
KS_PLUGIN([schema], [ferravex])
KS_PLUGINS_END

# The sweeps in tests/faults set registers through ptrace, and stand in for glibc's malloc.
AS_CASE([$host/$enable_shared/$with_plugins/$have_lmdb$have_libsodium$have_libcbor$have_zstd],
  [x86_64-*-linux-gnu/yes/all/yesyesyesyes], [can_sweep_faults=yes])
AM_CONDITIONAL([CAN_SWEEP_FAULTS], [test "$can_sweep_faults" = yes])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile keepsake.pc:build-aux/keepsake.pc.in])
AC_CONFIG_FILES([keepsake-uninstalled.pc:build-aux/keepsake-uninstalled.pc.in])
AC_CONFIG_LINKS([examples/fireflies/keepsake.json:examples/fireflies/keepsake.json])
AC_OUTPUT

AC_MSG_NOTICE([plugins:$built_plugins])
AS_IF([test -n "$left_out"], [AC_MSG_NOTICE([left out:$left_out])])
