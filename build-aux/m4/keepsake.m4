# KS_DEPENDENCY(NAME, VARIABLE, PKG-CONFIG MODULE, WHAT NEEDS IT)
# An optional library: --with-NAME insists on it, --without-NAME ignores it, and otherwise it is
# used if found. Sets VARIABLE_CFLAGS, VARIABLE_LIBS, have_NAME and the conditional HAVE_VARIABLE.
AC_DEFUN([KS_DEPENDENCY], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--without-$1], [leave out $4])], [], [with_$1=check])
  have_$1=no
  found=
  AS_IF([test "$with_$1" != no], [PKG_CHECK_MODULES([$2], [$3], [have_$1=yes], [
    module="$3"
    found=`$PKG_CONFIG --modversion "${module%% *}" 2>/dev/null`])])
  AS_IF([test "$have_$1" = no], [
    AS_IF([test "$with_$1" = yes],
      [AC_MSG_ERROR([--with-$1 needs $3, which was not found${found:+; the version here is $found}])])
    left_out="$left_out
  $4 (needs $3${found:+; the version here is $found})"])
  AM_CONDITIONAL([HAVE_$2], [test "$have_$1" = yes])
])

# KS_ATOMICS
# Adds libatomic to LIBS where the processor has no 64-bit atomics, as on 32-bit PowerPC, MIPS and
# RISC-V. AC_SEARCH_LIBS cannot tell, since only the compiler knows whether it will call out.
AC_DEFUN([KS_ATOMICS], [
  AC_CACHE_CHECK([for the library that 64-bit atomics need], [ks_cv_atomics], [
    ks_cv_atomics=missing
    libs_before=$LIBS
    for library in "" -latomic; do
      LIBS="$library $libs_before"
      AC_LINK_IFELSE([AC_LANG_PROGRAM([[
        #include <stdatomic.h>
        #include <stdint.h>
        _Atomic uint64_t shared;
      ]], [[return atomic_fetch_add(&shared, 1) == atomic_load(&shared);]])],
        [ks_cv_atomics=${library:-none}; break])
    done
    LIBS=$libs_before])
  AS_CASE([$ks_cv_atomics],
    [missing], [AC_MSG_ERROR([C11's 64-bit atomics do not link, even with -latomic])],
    [-l*], [LIBS="$ks_cv_atomics $LIBS"])
])

# KS_PLUGIN(KIND, NAME, [SHELL CONDITION], [LIBRARIES])
# Sets the conditional PLUGIN_NAME (in capitals) if the plugin can be built and was chosen, and
# adds KIND-NAME to $built_plugins. A static build needs to know the LIBRARIES that it links.
AC_DEFUN([KS_PLUGIN], [
  known_plugins="$known_plugins $2"
  AS_CASE([",$with_plugins,"], [*,$2,* | ,all,], [chosen=yes], [chosen=no])
  AS_IF([m4_default([$3], [:])], [], [test "$with_plugins" = all || test $chosen = no], [chosen=no],
    [AC_MSG_ERROR([--with-plugins names $2, which cannot be built here])])
  AS_IF([test $chosen = yes], [built_plugins="$built_plugins $1-$2"])
  AS_IF([test $chosen/$enable_shared = yes/no], [
    builtin_plugins="$builtin_plugins X($1_$2)"
    m4_ifnblank([$4], [PLUGIN_LIBS="$PLUGIN_LIBS $4"])])
  AM_CONDITIONAL([PLUGIN_]m4_toupper([$2]), [test $chosen = yes])
])

# KS_PLUGINS_END
# Follows the last KS_PLUGIN, and tells the build what they decided.
AC_DEFUN([KS_PLUGINS_END], [
  for name in `echo "$with_plugins" | tr , ' '`; do
    AS_CASE([" all no $known_plugins "], [*" $name "*], [],
      [AC_MSG_ERROR([--with-plugins names $name, which is none of:$known_plugins])])
  done
  AC_SUBST([BUILT_PLUGINS], [$built_plugins])
  AC_SUBST([PLUGIN_LIBS])
  AS_IF([test "$enable_shared" = no], [AC_SUBST([STATIC_LIBS], ["$PLUGIN_LIBS $LIBS"])])
  AC_DEFINE_UNQUOTED([BUILTIN_PLUGINS(X)], [$builtin_plugins],
    [X(kind_name) for each plugin that is inside the library.])
  AC_DEFINE([PLUGINS_SETTING], ["configure's --with-plugins"], [Where this build lists those.])
])
